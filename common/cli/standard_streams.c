#define _GNU_SOURCE
#include "common/cli/standard_streams.h"

#include <stdio.h>

#ifdef __GLIBC__

typedef struct standard_stream {
    FILE **variable, *original;
    output_queue *queue;
} standard_stream;

static ssize_t write_stream(void *cookie, const char *bytes, size_t size)
{
    const standard_stream *self = cookie;
    output_queue_write(self->queue, bytes, size);
    return (ssize_t)size;
}

static int close_stream(void *cookie)
{
    const standard_stream *self = cookie;
    *self->variable = self->original;
    return 0;
}

static void replace(standard_stream *self, FILE **variable, output_queue *queue, int buffering)
{
    *self = (standard_stream){ variable, *variable, queue };
    FILE *stream = fopencookie(
        self, "w", (cookie_io_functions_t){ .write = write_stream, .close = close_stream });
    if (!stream)
        return;
    setvbuf(stream, NULL, buffering, 0);
    /* Without these, fileno would fail on such a stream, and freopen would crash. */
    stream->_fileno = self->original->_fileno;
    stream->_wide_data = self->original->_wide_data;
    *variable = stream;
}

void standard_streams_replace(output_queue *out, output_queue *err)
{
    static standard_stream streams[2];
    replace(&streams[0], &stdout, out, _IOLBF);
    replace(&streams[1], &stderr, err, _IONBF);
}

#else

void standard_streams_replace(output_queue *out, output_queue *err)
{
    (void)out, (void)err;
}

#endif
