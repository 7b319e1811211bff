/* Keys and time, on Windows and elsewhere. Nothing here is about Tickwire. */
#ifndef TERMINAL_H
#define TERMINAL_H

/* terminal_open gives the settings for terminal_close to restore. terminal_key waits for a key, and
 * gives zero if none came, or CTRL_C at the end of the input. */
enum { CTRL_C = 3 };

#ifdef _WIN32

#include <windows.h>

typedef DWORD terminal;

static inline terminal terminal_open(void)
{
    HANDLE screen = GetStdHandle(STD_OUTPUT_HANDLE);
    terminal original = 0;
    GetConsoleMode(screen, &original);
    SetConsoleMode(screen, original | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    return original;
}

static inline void terminal_close(terminal original)
{
    SetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), original);
}

static inline int terminal_key(int wait_ms)
{
    HANDLE keys = GetStdHandle(STD_INPUT_HANDLE);
    INPUT_RECORD input;
    if (WaitForSingleObject(keys, (DWORD)wait_ms) == WAIT_TIMEOUT)
        return 0;
    if (!ReadConsoleInputW(keys, &input, 1, &(DWORD){ 0 }))
        return CTRL_C;
    const KEY_EVENT_RECORD *key = &input.Event.KeyEvent;
    return input.EventType == KEY_EVENT && key->bKeyDown ? key->uChar.UnicodeChar : 0;
}

static inline double seconds(void)
{
    LARGE_INTEGER count, per_second;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&per_second);
    return (double)count.QuadPart / (double)per_second.QuadPart;
}

#else

#include <poll.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

typedef struct termios terminal;

static inline terminal terminal_open(void)
{
    terminal original = { 0 };
    tcgetattr(STDIN_FILENO, &original);
    terminal raw = original;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    return original;
}

static inline void terminal_close(terminal original)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &original);
}

static inline int terminal_key(int wait_ms)
{
    unsigned char key;
    if (poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, wait_ms) < 1)
        return 0;
    return read(STDIN_FILENO, &key, 1) == 1 ? key : CTRL_C;
}

static inline double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif

#endif
