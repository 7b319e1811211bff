/* An atom is one value of a component, however nested. This is the manual's account of what a
 * client sees of it, written without the codec. Each `data` is the whole struct. */
#ifndef TESTS_SIM_RANDOM_ATOM_H
#define TESTS_SIM_RANDOM_ATOM_H

#include <tickwire/schema.h>

typedef struct atom {
    const tw_field *field;
    uint32_t offset, size;
    uint32_t sync; /* the narrowest on the way down to it */
} atom;

static inline bool atom_is_real(const atom *self)
{
    return self->field->type == TW_F32 || self->field->type == TW_F64;
}

double atom_real(const atom *self, const void *data);
void atom_set_real(const atom *self, void *data, double value);

/* Gives it a random value: often an extreme one, and with `may_be_bad` at times a forbidden one. */
void atom_draw(const atom *self, uint64_t *dice, bool may_be_bad, void *data);

/* Copies the value as clients should get it, but for its precision. */
void atom_mend(const atom *self, const void *given, void *expected);

/* How far apart two values are, in units of the error that is allowed. */
double atom_distance(const atom *self, const void *data, const void *other);

bool atom_is_zero(const atom *self, const void *data);

#endif
