/* The checks that a version's list of its API is written in. Offsets and sizes are those of systems
 * with 64-bit pointers, and are not checked on others. */
#ifndef TESTS_COMPAT_PINS_H
#define TESTS_COMPAT_PINS_H

#include <tickwire/client.h>
#include <tickwire/game.h>
#include <tickwire/synced.h>
#include <tickwire/test.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define PIN_LAYOUT(holds, what) _Static_assert(sizeof(void *) != 8 || (holds), what " has changed")
#define HAS_TYPE(address, type) _Generic(address, type : true, default : false)

#define CONSTANT(name, value) _Static_assert(name == (value), #name " has changed")
#define LIMIT(name, value) _Static_assert(name >= (value), #name " has shrunk")
#define FUNCTION(result, name, ...) \
    _Static_assert(HAS_TYPE(&name, result(*)(__VA_ARGS__)), #name " has changed")
#define OBJECT(type, name) _Static_assert(HAS_TYPE(&name, type *), #name " has changed")

/* A struct may grow only if its size travels with it, or if Tickwire alone makes it, one at a time.
 */
#define FIXED(type, size) PIN_LAYOUT(sizeof(type) == (size), "the size of " #type)
#define MAY_GROW(type, size) PIN_LAYOUT(sizeof(type) >= (size), "the size of " #type)
#define MEMBER(type, name, offset, size)                                                \
    PIN_LAYOUT(offsetof(type, name) == (offset) && sizeof(((type *)0)->name) == (size), \
               #type "." #name)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
