#define _DEFAULT_SOURCE
#include "server/hosting/crash.h"

#include "server/hosting/host.h"

#include <signal.h>
#include <sys/mman.h>

enum { HANDLER_STACK_BYTES = 64 * 1024 };

static struct {
    int number;
    const char *name;
    struct sigaction before;
} fatal[] = {
    { SIGSEGV, .name = "SIGSEGV" }, { SIGBUS, .name = "SIGBUS" },   { SIGFPE, .name = "SIGFPE" },
    { SIGILL, .name = "SIGILL" },   { SIGABRT, .name = "SIGABRT" }, { SIGTRAP, .name = "SIGTRAP" },
};

static bool watching;
static _Thread_local const session_host *volatile blamed;

static void log_crash(const char *signal_name)
{
    const session_host *item = blamed;
    if (!item) {
        log_from_signal(NULL, (const char *const[]){ "the daemon crashed with ", signal_name,
                                                     ", outside any session", NULL });
        return;
    }
    room_place place = room_locate(item);
    log_from_signal(item->name,
                    (const char *const[]){ "session ", item->name, " crashed with ", signal_name,
                                           ", ", place.words, place.system, NULL });
}

static void on_fatal(int number, siginfo_t *details, void *context)
{
    (void)context;
    static _Thread_local bool reported; /* a sanitizer follows one signal with another */
    size_t which = 0;
    while (fatal[which].number != number)
        which++;
    if (!reported)
        log_crash(fatal[which].name);
    reported = true;

    /* A fault comes again when the handler returns, so a core dump or a sanitizer sees the true
     * one. */
    sigaction(number, &fatal[which].before, NULL);
    if (details->si_code <= 0 || number == SIGTRAP)
        raise(number);
}

/* For when the thread's own has run out. The daemon's threads last, so it is never freed. */
static void provide_handler_stack(void)
{
    static _Thread_local bool provided;
    stack_t present;
    if (provided || !watching)
        return;
    provided = true;
    if (sigaltstack(NULL, &present) != 0 || !(present.ss_flags & SS_DISABLE))
        return;
    void *memory =
        mmap(NULL, HANDLER_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = HANDLER_STACK_BYTES }, NULL);
}

void crash_watch(void)
{
    struct sigaction action = { .sa_sigaction = on_fatal, .sa_flags = SA_SIGINFO | SA_ONSTACK };
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i].number, &action, &fatal[i].before);
    watching = true;
}

const session_host *crash_blame(const session_host *item)
{
    provide_handler_stack();
    const session_host *before = blamed;
    blamed = item;
    return before;
}

typedef struct blamed_jobs {
    const session_host *item;
    executor_job *job;
    void *context;
} blamed_jobs;

static void run_blamed_job(void *context, uint32_t index, uint32_t worker)
{
    const blamed_jobs *jobs = context;
    const session_host *before = crash_blame(jobs->item);
    jobs->job(jobs->context, index, worker);
    crash_blame(before);
}

static void run_blamed_jobs(void *self, executor_job *job, void *context, uint32_t count)
{
    const session_host *item = self;
    executor_run(item->workers, run_blamed_job, &(blamed_jobs){ item, job, context }, count);
}

executor crash_blaming_executor(session_host *item)
{
    return (executor){ run_blamed_jobs, item, executor_workers(item->workers) };
}
