#include "client_lib/core/misfits.h"

void misfit_log_add(misfit_log *self, sender from, const tw_component *own, const leaf *misfit)
{
    if (!misfit)
        return;
    self->status->misfits++;
    layout_name_leaf(own, misfit->offset, self->last.text, sizeof self->last.text);
    bool is_whole_array = misfit->held >= HELD_DERIVED_WORD;
    char *index = strrchr(self->last.text, '[');
    if (is_whole_array && index && !strchr(index, '.'))
        *index = '\0';
    if (from == FROM_SERVER)
        error_set(&self->last, "%s cannot hold what the server sent", self->last.text);
    else
        error_set(&self->last, "the server cannot hold what was sent in %s", self->last.text);
}
