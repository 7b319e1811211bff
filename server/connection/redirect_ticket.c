#include "server/connection/redirect_ticket.h"

#include "protocol/secure/secret_box.h"

enum { LIFETIME_S = 120 }; /* which allows for daemons whose clocks differ */

_Static_assert((int)REDIRECT_KEY_BYTES == (int)CREDENTIAL_KEY_BYTES, "it is a credential's key");

bool redirect_ticket_issue(const admission *request, int64_t unix_s,
                           const uint8_t ticket_key[REDIRECT_KEY_BYTES], redirect *issued)
{
    control_writer writer = { 0 };
    randombytes_buf(issued->key, sizeof issued->key);
    control_begin(&writer, "ticket", 7);
    control_put_bytes_entry(&writer, "key", issued->key, sizeof issued->key);
    control_put_number_entry(&writer, "expires", (uint64_t)unix_s + LIFETIME_S);
    control_put_text_entry(&writer, "session", request->session);
    control_put_text_entry(&writer, "player", request->join.id);
    control_put_text_entry(&writer, "data", request->join.data);
    control_put_number_entry(&writer, "login", request->join.login);
    control_put_number_entry(&writer, "resuming", request->join.resuming);

    issued->ticket_size = SECRET_BOX_OVERHEAD + (size_t)writer.bytes.count;
    bool is_written = !writer.out_of_memory && issued->ticket_size <= sizeof issued->ticket;
    if (is_written) {
        secret_box_encrypt(issued->ticket, writer.bytes.items, writer.bytes.count, ticket_key);
        sodium_memzero(writer.bytes.items, writer.bytes.count);
    }
    control_writer_free(&writer);
    return is_written;
}

static bool read_contents(const control_message *parsed, auth_attempt *attempt)
{
    const msgpack_object *map = &parsed->root;
    ticket_claims *claims = &attempt->identity.claims;
    uint64_t expires = 0;
    bool is_read = control_get_bytes(parsed, "key", attempt->signature,
                                     sizeof attempt->signature) == sizeof attempt->signature &&
                   control_get_number(map, "expires", UINT64_MAX, &expires) &&
                   control_get_text(map, "session", claims->session, sizeof claims->session) &&
                   control_get_text(map, "player", claims->player, sizeof claims->player) &&
                   control_get_text(map, "data", claims->data, sizeof claims->data) &&
                   control_get_number(map, "login", UINT64_MAX, &attempt->identity.login);
    claims->expires = (double)expires;
    attempt->is_redirected = is_read;
    attempt->resumes = control_get_flag(map, "resuming");
    return is_read;
}

bool redirect_ticket_read(const credential *presented, const uint8_t ticket_key[REDIRECT_KEY_BYTES],
                          auth_attempt *attempt)
{
    uint8_t plain[REDIRECT_MAX_TICKET];
    control_message parsed;
    if (!secret_box_decrypt(plain, sizeof plain, presented->token, presented->size, ticket_key) ||
        !control_parse(&parsed, plain, presented->size - SECRET_BOX_OVERHEAD, &(error){ 0 }))
        return false;
    bool is_read = read_contents(&parsed, attempt);
    control_free(&parsed);
    sodium_memzero(plain, sizeof plain);
    return is_read;
}
