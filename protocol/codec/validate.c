/* Checks whole structures of the codec. See common/base/validate.h. */
#include "protocol/codec/version.h"

void version_validate(const catalog *components, const version *self)
{
    assert(self->audience < AUDIENCE_COUNT);
    assert(!self->takes_input || version_has_input_flag(components, self->audience));

    /* The components are in order, each reaches the audience, and their blocks fill the words. */
    part at = part_first(components, self);
    for (part previous; at.number != PART_END;) {
        assert(layout_reaches(components->components.items[at.number].description->sync,
                              self->audience));
        assert(at.word + at.fields->word_count <= self->word_count);
        previous = at;
        at = part_next(components, self, previous);
        assert(at.number > previous.number);
    }
}
