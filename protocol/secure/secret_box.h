/* libsodium's secret box, for what a server encrypts for itself or another server. A box is a
 * random nonce, and then the encrypted bytes with their tag. */
#ifndef PROTOCOL_SECURE_SECRET_BOX_H
#define PROTOCOL_SECURE_SECRET_BOX_H

#include <sodium.h>
#include <stdbool.h>

enum { SECRET_BOX_OVERHEAD = crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES };

/* Writes SECRET_BOX_OVERHEAD more bytes than `size`. */
static inline void secret_box_encrypt(uint8_t *box, const void *plain, size_t size,
                                      const uint8_t key[crypto_secretbox_KEYBYTES])
{
    randombytes_buf(box, crypto_secretbox_NONCEBYTES);
    crypto_secretbox_easy(box + crypto_secretbox_NONCEBYTES, plain, size, box, key);
}

/* False unless the box was made with this key, is unaltered, and its contents fit `capacity`. */
static inline bool secret_box_decrypt(void *plain, size_t capacity, const uint8_t *box, size_t size,
                                      const uint8_t key[crypto_secretbox_KEYBYTES])
{
    return size >= SECRET_BOX_OVERHEAD && size - SECRET_BOX_OVERHEAD <= capacity &&
           crypto_secretbox_open_easy(plain, box + crypto_secretbox_NONCEBYTES,
                                      size - crypto_secretbox_NONCEBYTES, box, key) == 0;
}

#endif
