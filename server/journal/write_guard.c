#include "server/journal/write_guard.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>

static struct sigaction previous;

static _Thread_local volatile struct {
    void *mapping;
    size_t size; /* zero outside a guard */
    bool has_failed;
} guarded;

/* A faulting instruction runs again when this returns: into the plain memory, or else to fault for
 * the previous handler. */
static void on_bus_error(int number, siginfo_t *details, void *context)
{
    (void)context;
    bool is_fault = details->si_code > 0;
    if (is_fault && (uintptr_t)details->si_addr - (uintptr_t)guarded.mapping < guarded.size &&
        mmap(guarded.mapping, guarded.size, PROT_READ | PROT_WRITE,
             MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) {
        guarded.has_failed = true;
        return;
    }
    sigaction(number, &previous, NULL);
    if (!is_fault)
        raise(number);
}

static void set_handler(void)
{
    struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_ONSTACK };
    sigaction(SIGBUS, &action, &previous);
}

void write_guard_install(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_handler);
}

void write_guard_begin(void *mapping, size_t size)
{
    guarded.mapping = mapping;
    guarded.size = size;
    guarded.has_failed = false;
    atomic_signal_fence(memory_order_seq_cst);
}

bool write_guard_end(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    guarded.size = 0;
    return !guarded.has_failed;
}
