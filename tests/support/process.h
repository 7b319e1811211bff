/* One of our real programs, run as a user would run it. It never outlives the test. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

/* It must start as zeros. */
typedef struct process {
    pid_t pid; /* zero once it has been waited for */
    FILE *out, *err;
    char text[1 << 17]; /* the last result of process_output or process_log */
    char address[32];   /* a daemon's */
    uint16_t port;
    char admin[32]; /* its admin port's address, if it has one */
    char web[32];   /* likewise for its web port */
} process;

/* The first argument names a program in the build's bin/; the last is NULL. */
void process_start(process *self, const char *const *arguments);
#define START(self, ...) process_start(self, (const char *const[]){ __VA_ARGS__, NULL })

/* Starts tickwired on free ports, and returns once it is listening. */
#define START_DAEMON(self, ...)                                                                  \
    (START(self, "tickwired", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", __VA_ARGS__), \
     process_await_listening(self))
void process_await_listening(process *self);

/* All that it has written so far, valid until the next of these calls. */
const char *process_output(process *self);
const char *process_log(process *self);

/* Polls the players until the log contains `part`, and returns the log from there on. */
const char *process_await_log(process *self, const char *part);

/* Ends it with SIGKILL, as a crash would. */
void process_kill(process *self);

/* Waits for it to exit, and returns the status. Fails the test if it dies of a signal. */
int process_wait(process *self);

/* Sends SIGTERM, and fails the test unless the exit is clean, sanitizers included. */
void process_stop(process *self);

/* Checks that it exits with 0, and returns its output. */
const char *process_expect_success(process *self);

/* Checks the exit status, and that standard error is one line that names the cause. */
void process_expect_failure(process *self, int status, const char *cause);

#endif
