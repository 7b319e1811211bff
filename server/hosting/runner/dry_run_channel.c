#include "server/hosting/runner/dry_run_channel.h"

#include "common/cli/clock.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

enum { KIND_AT = 0, NUMBER_AT = 1, TEXT_SIZE_AT = 9, SIZE_AT = 13, HEADER_BYTES = 17 };
enum { CHECK_PERIOD_MS = 50, MAX_TEXT_BYTES = 1 << 16 };

static bool may_wait(const channel *self)
{
    return (!self->deadline_us || clock_now_us() < self->deadline_us) &&
           !(self->cancelled && *self->cancelled);
}

/* `direction` is POLLIN or POLLOUT. */
static bool move_bytes(const channel *self, short direction, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t moved = direction == POLLIN
                            ? recv(self->socket, (char *)bytes + done, size - done, MSG_DONTWAIT)
                            : send(self->socket, (char *)bytes + done, size - done,
                                   MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved < 0 && errno == EAGAIN && may_wait(self))
            poll(&(struct pollfd){ self->socket, direction, 0 }, 1, CHECK_PERIOD_MS);
        else
            return false;
    }
    return true;
}

bool channel_send(const channel *self, frame_kind kind, uint64_t number, const char *text,
                  const void *bytes, size_t size)
{
    uint8_t header[HEADER_BYTES] = { [KIND_AT] = (uint8_t)kind };
    le_store_64(header + NUMBER_AT, number);
    le_store_32(header + TEXT_SIZE_AT, (uint32_t)strlen(text));
    le_store_32(header + SIZE_AT, (uint32_t)size);
    return move_bytes(self, POLLOUT, header, sizeof header) &&
           move_bytes(self, POLLOUT, (void *)text, strlen(text)) &&
           move_bytes(self, POLLOUT, (void *)bytes, size);
}

bool channel_send_files(const channel *self, const game_files *files)
{
    for (uint32_t i = 0; i < files->all.count; i++) {
        const game_file *file = &files->all.items[i];
        if (!channel_send(self, FRAME_FILE, file->bytes != NULL, file->path, file->bytes,
                          file->size))
            return false;
    }
    return true;
}

bool channel_receive(const channel *self, frame *received)
{
    uint8_t header[HEADER_BYTES];
    if (!move_bytes(self, POLLIN, header, sizeof header))
        return false;
    size_t text_size = le_load_32(header + TEXT_SIZE_AT), size = le_load_32(header + SIZE_AT);
    if (text_size > MAX_TEXT_BYTES || size > SAVE_MAX_BYTES ||
        !array_reserve(&received->text, text_size + 1) ||
        !array_reserve(&received->bytes, size + 1))
        return false;
    received->kind = header[KIND_AT];
    received->number = le_load_64(header + NUMBER_AT);
    received->text.items[text_size] = '\0';
    received->bytes.items[size] = '\0';
    received->bytes.count = (uint32_t)size;
    return move_bytes(self, POLLIN, received->text.items, text_size) &&
           move_bytes(self, POLLIN, received->bytes.items, size);
}

bool frame_add_file(const frame *self, game_files *files)
{
    return game_files_add(files, self->text.items, self->number ? self->bytes.items : NULL,
                          self->bytes.count);
}

void frame_free(frame *self)
{
    array_free(&self->text);
    array_free(&self->bytes);
}
