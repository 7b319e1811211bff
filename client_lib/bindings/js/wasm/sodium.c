/* Stands in for the parts of libsodium that do not suit a page. Its own start would look for a
 * random device and for the processor's features, and would link every algorithm. Without it, each
 * algorithm runs its portable code. */
#include <sodium.h>
#include <stdlib.h>

/* Imported from src/core.js: crypto.getRandomValues. */
void js_random(void *bytes, size_t size);

static uint32_t random_word(void)
{
    uint32_t word;
    js_random(&word, sizeof word);
    return word;
}

int sodium_init(void)
{
    static randombytes_implementation source = { .random = random_word, .buf = js_random };
    return randombytes_set_implementation(&source);
}

int crypto_scalarmult(unsigned char *q, const unsigned char *n, const unsigned char *p)
{
    return crypto_scalarmult_curve25519(q, n, p);
}

/* X25519's base point is 9. libsodium's quicker way to multiply it needs a table of 30 kB. */
int crypto_scalarmult_base(unsigned char *q, const unsigned char *n)
{
    return crypto_scalarmult(q, n, (const unsigned char[crypto_scalarmult_BYTES]){ 9 });
}

void sodium_misuse(void)
{
    abort();
}
