#include "server/hosting/journal_state.h"

bool journal_state_init(journal_state *self, journal_directory *directory, const char *name,
                        bool at_startup)
{
    *self = (journal_state){ directory, journal_writer_create(directory, name),
                             .at_startup = at_startup };
    return self->writer;
}

void journal_state_free(journal_state *self)
{
    journal_writer_destroy(self->writer);
    array_free(&self->record.steps);
    array_free(&self->record.secrets);
    pending_free(&self->recovered);
}
