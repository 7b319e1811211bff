#define _DEFAULT_SOURCE
#include "server/hosting/runner/crash.h"

#include "common/base/array.h"
#include "common/cli/log.h"
#include "server/ecs/host.h"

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

static void (*reporter)(const char *cause);
static _Thread_local activity *volatile thread_activity;
static _Thread_local volatile uint32_t thread_job = ECS_ANY_JOB;

location_text activity_locate(activity *self)
{
    return location_describe(&self->location, self == thread_activity ? thread_job : ECS_ANY_JOB);
}

activity *crash_current_activity(void)
{
    return thread_activity;
}

static void note_in_journal(activity *current)
{
    const runner_journal *journal = current->journal;
    if (!journal->is_recording)
        return;
    crash_note note = { .step = { journal->record.steps.items, journal->record.steps.count } };
    location_find_player(&current->location, note.player);
    crash_note_write(journal_writer_folder(journal->writer), &note);
}

void crash_record_and_log(const char *cause)
{
    activity *current = thread_activity;
    if (!current) {
        log_from_signal(NULL, (const char *const[]){ "the daemon crashed with ", cause,
                                                     ", outside any session", NULL });
        return;
    }
    quarantine_record_crash(current->crashes);
    note_in_journal(current);
    location_text where = activity_locate(current);
    log_from_signal(current->session,
                    (const char *const[]){ "session ", current->session, " crashed with ", cause,
                                           ", ", where.text, NULL });
}

static void on_fatal(int number, siginfo_t *details, void *context)
{
    (void)context;
    static _Thread_local bool reported; /* a sanitizer follows one signal with another */
    size_t which = 0;
    while (fatal[which].number != number)
        which++;
    if (!reported)
        reporter(fatal[which].name);
    reported = true;

    /* A fault comes again when the handler returns, so a core dump or a sanitizer sees the true
     * one. */
    sigaction(number, &fatal[which].before, NULL);
    if (details->si_code <= 0 || number == SIGTRAP)
        raise(number);
}

/* For a stack overflow. The daemon's threads never end, so it is never freed. */
static void provide_handler_stack(void)
{
    static _Thread_local bool provided;
    stack_t present;
    if (provided || !reporter)
        return;
    provided = true;
    if (sigaltstack(NULL, &present) != 0 || !(present.ss_flags & SS_DISABLE))
        return;
    void *memory =
        mmap(NULL, HANDLER_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = HANDLER_STACK_BYTES }, NULL);
}

static void on_exit_call(void)
{
    if (thread_activity)
        reporter("a call to exit");
}

void crash_watch(void (*report)(const char *cause))
{
    struct sigaction action = { .sa_sigaction = on_fatal, .sa_flags = SA_SIGINFO | SA_ONSTACK };
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i].number, &action, &fatal[i].before);
    reporter = report;
    atexit(on_exit_call);
}

activity *crash_set_activity(activity *current)
{
    provide_handler_stack();
    activity *before = thread_activity;
    thread_activity = current;
    return before;
}

typedef struct session_jobs {
    activity *current;
    executor_job *job;
    void *context;
} session_jobs;

static void run_session_job(void *context, uint32_t index, uint32_t worker)
{
    const session_jobs *jobs = context;
    activity *before = crash_set_activity(jobs->current);
    thread_job = index;
    jobs->job(jobs->context, index, worker);
    thread_job = ECS_ANY_JOB;
    crash_set_activity(before);
}

static void run_session_jobs(void *self, executor_job *job, void *context, uint32_t count)
{
    activity *current = self;
    executor_run(current->workers, run_session_job, &(session_jobs){ current, job, context },
                 count);
}

executor crash_executor(activity *current)
{
    return (executor){ run_session_jobs, current, executor_workers(current->workers) };
}
