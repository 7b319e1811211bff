/* Bounds a VM's use of the C stack and of memory. LuaJIT bounds neither. */
#include "server/loader/lua/internal.h"

#include <pthread.h>

/* A quarter of the stack is for checked recursion. The rest is for what runs between two checks:
 * the parser, the compiler, the ECS, and recursion that only the Lua stack bounds. */
enum { MAX_STACK_BYTES = 8 << 20, CHECKED_SHARE = 4 };

/* The lowest address at which the thread may still recurse, or zero if that is unknown. */
static uintptr_t find_stack_limit(void)
{
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return 0;
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);

    size_t usable = size < MAX_STACK_BYTES ? size : MAX_STACK_BYTES;
    return (uintptr_t)bottom + size - usable / CHECKED_SHARE;
}

bool limits_stack_is_full(void)
{
    static _Thread_local uintptr_t limit;
    if (!limit)
        limit = find_stack_limit();
    return (uintptr_t)__builtin_frame_address(0) < limit;
}

enum { BYTES_BETWEEN_CHECKS = 1 << 20 };

typedef struct bounded_heap {
    lua_Alloc allocate; /* LuaJIT's own, which is faster than malloc */
    void *arena;
    lua_State *lua;
    size_t unchecked_bytes; /* that may still be asked for before the next check */
} bounded_heap;

/* It is not inlined, so that the usual allocation needs no stack frame. */
__attribute__((noinline)) static void *allocate_checked(bounded_heap *heap, void *block,
                                                        size_t old_size, size_t size)
{
    size_t used = (size_t)lua_gc(heap->lua, LUA_GCCOUNT, 0) << 10;
    if (size > old_size && used + (size - old_size) > (size_t)MAX_PEAK_HEAP_MIB << 20)
        return NULL;
    heap->unchecked_bytes = BYTES_BETWEEN_CHECKS;
    return heap->allocate(heap->arena, block, old_size, size);
}

static void *allocate_bounded(void *context, void *block, size_t old_size, size_t size)
{
    bounded_heap *heap = context;
    if (size > heap->unchecked_bytes)
        return allocate_checked(heap, block, old_size, size);
    heap->unchecked_bytes -= size;
    return heap->allocate(heap->arena, block, old_size, size);
}

static int restore_allocator(lua_State *lua)
{
    const bounded_heap *heap = lua_touserdata(lua, 1);
    lua_setallocf(lua, heap->allocate, heap->arena);
    return 0;
}

/* lua_close frees the arena only if it finds its own allocator. A finalizer puts that back, and it
 * runs after the script's because its object is older. */
void limits_bound_heap(lua_State *lua)
{
    bounded_heap *heap = lua_newuserdata(lua, sizeof *heap);
    *heap = (bounded_heap){ .lua = lua };
    heap->allocate = lua_getallocf(lua, &heap->arena);
    lua_newtable(lua);
    lua_pushcfunction(lua, restore_allocator);
    lua_setfield(lua, -2, "__gc");
    lua_setmetatable(lua, -2);
    lua_setfield(lua, LUA_REGISTRYINDEX, "tickwire.heap");
    lua_setallocf(lua, allocate_bounded, heap);
}
