#include "tests/services/backend.h"

#include "tests/support/loopback.h"

#include <poll.h>
#include <unistd.h>

char backend_url[64], backend_request[16384];
static int listener;

void backend_open(void)
{
    listener = loopback_listen();
    snprintf(backend_url, sizeof backend_url, "http://127.0.0.1:%u", local_port(listener));
    setenv("no_proxy", "*", 1);
    scratch_enter();
}

void backend_stop(void)
{
    close(listener);
    listener = -1;
}

void backend_close(void)
{
    backend_stop();
    scratch_remove();
}

const char *backend_setting(const char *prefix, const char *path)
{
    static char text[256];
    snprintf(text, sizeof text, "%s%s%s", prefix, backend_url, path);
    return text;
}

static bool is_readable(int descriptor)
{
    return poll(&(struct pollfd){ descriptor, .events = POLLIN }, 1, 0) > 0;
}

bool backend_has_request(void)
{
    return is_readable(listener);
}

static bool is_whole(const char *request)
{
    const char *end = strstr(request, "\r\n\r\n"), *length = strstr(request, "Content-Length: ");
    return end && (!length || strlen(end + 4) >= strtoul(strchr(length, ' '), NULL, 10));
}

int backend_accept(void)
{
    AWAIT(backend_has_request(), players_poll());
    int connection = accept(listener, NULL, NULL);
    memset(backend_request, 0, sizeof backend_request);
    for (size_t size = 0; !is_whole(backend_request); size = strlen(backend_request)) {
        AWAIT(is_readable(connection), players_poll());
        cr_assert_gt(read(connection, backend_request + size, sizeof backend_request - 1 - size),
                     0);
    }
    return connection;
}

void backend_send_raw(int connection, const void *bytes, size_t size)
{
    send(connection, bytes, size, MSG_NOSIGNAL);
    close(connection);
}

void backend_answer(int connection, int status, const char *body)
{
    char head[128];
    snprintf(head, sizeof head, "HTTP/1.1 %d X\r\nConnection: close\r\nContent-Length: %zu\r\n\r\n",
             status, strlen(body));
    send(connection, head, strlen(head), MSG_NOSIGNAL);
    backend_send_raw(connection, body, strlen(body));
}
