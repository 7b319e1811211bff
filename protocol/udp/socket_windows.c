/* Winsock. A SOCKET is as wide as a pointer, but like every handle it uses only 32 bits. */
#include "protocol/udp/socket_address.h"

#ifdef _WIN32 /* the linter reads this file on Linux too */

bool sockets_start(error *problem)
{
    int failure = WSAStartup(MAKEWORD(2, 2), &(WSADATA){ 0 });
    return !failure || error_fail(problem, "cannot start Winsock: error %d", failure);
}

void sockets_stop(void)
{
    WSACleanup();
}

/* The system's own text would be in the user's language and code page. */
bool socket_fail(error *problem, const char *action)
{
    return error_fail(problem, "cannot %s: Winsock error %d", action, WSAGetLastError());
}

int socket_open(int family, int type)
{
    SOCKET opened =
        WSASocketW(family, type, 0, NULL, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (opened == INVALID_SOCKET)
        return -1;
    if (ioctlsocket(opened, (long)FIONBIO, &(u_long){ 1 }) == 0)
        return (int)opened;
    int failure = WSAGetLastError();
    closesocket(opened);
    WSASetLastError(failure);
    return -1;
}

void socket_close(int descriptor)
{
    closesocket((SOCKET)descriptor);
}

bool socket_connect(int descriptor, const struct sockaddr *to)
{
    return connect((SOCKET)descriptor, to, socket_address_size(to)) == 0;
}

void socket_set_receive_buffer(int descriptor, int bytes)
{
    setsockopt((SOCKET)descriptor, SOL_SOCKET, SO_RCVBUF, (const char *)&bytes, sizeof bytes);
}

void socket_send_to(int descriptor, const struct sockaddr *to, const void *bytes, size_t size)
{
    sendto((SOCKET)descriptor, bytes, (int)size, 0, to, socket_address_size(to));
}

/* Winsock fails a read for a datagram that is too long, and for an ICMP error that an earlier send
 * caused. More datagrams may wait behind either. */
int socket_receive_from(int descriptor, socket_address *from, void *bytes, size_t capacity)
{
    int size =
        recvfrom((SOCKET)descriptor, bytes, (int)capacity, 0, &from->any, &(int){ sizeof *from });
    if (size != SOCKET_ERROR)
        return size;
    int failure = WSAGetLastError();
    return failure == WSAEMSGSIZE || failure == WSAECONNRESET || failure == WSAENETRESET ? 0 : -1;
}

#endif
