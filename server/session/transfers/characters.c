#include "server/session/transfers/characters.h"

#include "server/ecs/host.h"
#include "server/session/calls/calls.h"
#include "server/session/transfers/character_json.h"

enum { AUTOSAVE_SECONDS = 60, COPIES_PER_CHECK = 128 };

static const tw_field character_fields[] = { { TW_FIELD(tw_character, version) } };
const tw_component tw_character_component = { TW_COMPONENT(tw_character, character_fields) };

bool characters_init(session *self, error *problem)
{
    if (!self->game.character)
        return true;
    for (const tw_component *const *each = self->game.character; *each; each++) {
        const char *name = (*each)->name ? (*each)->name : "a component";
        if (ecs_number(self->world, *each) == ECS_NO_NUMBER)
            return error_fail(problem,
                              "%s is in the game's character, but not among its components", name);
        if (*each == &tw_player_component || *each == &tw_away_component)
            return error_fail(problem, "%s is the session's, so it cannot be in a character", name);
        if ((*each)->size && !(*each)->field_count)
            return error_fail(problem, "%s describes no fields, so it cannot be in a character",
                              name);
    }
    ecs_notify_before_children(self->world, &tw_player_component);
    return true;
}

bool characters_last(const session *self, const char *id)
{
    return self->game.character && join_id_lasts(id);
}

uint64_t characters_version(const session *self, tw_entity player)
{
    bool has_one = self->game.character && tw_has(self->world, player, tw_character);
    return has_one ? tw_get(self->world, player, tw_character)->version : 0;
}

/* The game can write a tw_player, so a text may lack its NUL. */
static char *copy_text(session *self, const char *text, size_t capacity)
{
    char *copy = strndup(text, capacity - 1);
    self->out_of_memory |= !copy;
    return copy;
}

handoff_player characters_capture(session *self, tw_entity player)
{
    const tw_player *who = tw_get(self->world, player, tw_player);
    handoff_player captured = {
        copy_text(self, who->id, sizeof who->id),     copy_text(self, who->name, sizeof who->name),
        copy_text(self, who->data, sizeof who->data), player,
        .version = characters_version(self, player),  .has_row = characters_last(self, who->id)
    };
    if (self->game.character)
        self->out_of_memory |= !(captured.character = character_json_write(self, player));
    return captured;
}

void handoff_player_free(handoff_player *captured)
{
    free((char *)captured->id);
    free((char *)captured->name);
    free((char *)captured->data);
    free((char *)captured->character);
}

void characters_write(session *self, tw_entity player, handoff_kind kind)
{
    if (!self->game.character || !self->config.calls || !tw_has(self->world, player, tw_player) ||
        !characters_last(self, tw_get(self->world, player, tw_player)->id) ||
        (kind != HANDOFF_LEFT && !characters_version(self, player)))
        return;
    handoff_player captured = characters_capture(self, player), sent = captured;
    if (captured.character && strlen(captured.character) > HANDOFF_MAX_CHARACTER) {
        error line;
        error_set(&line, "the character of %s was not written: it is over %d bytes of JSON",
                  captured.id ? captured.id : "a player", HANDOFF_MAX_CHARACTER);
        session_log(self, SESSION_WARNING, line.text);
        sent.character = NULL;
    }
    calls_hand_off(self, &(handoff){ kind, .players = &sent, .count = 1 });
    handoff_player_free(&captured);
}

/* What changes in a world that is stopping is not saved, unless the world is ending for good. */
void characters_on_player_removed(session *self, tw_entity player)
{
    bool counts = self->stop_reason == TW_STOP_NONE || self->stop_reason == TW_STOP_ENDED;
    if (player == self->departure.player && self->departure.captured)
        *self->departure.captured = characters_capture(self, player);
    else if (counts && self->stage >= STAGE_START && !self->all_characters_written)
        characters_write(self, player, HANDOFF_LEFT);
}

void characters_autosave_due(session *self)
{
    uint64_t period = (uint64_t)AUTOSAVE_SECONDS * self->options.tick_rate;
    for (uint32_t i = 0; self->game.character && i < self->slots.all.count; i++) {
        tw_entity player = self->slots.all.items[i]->player;
        if ((self->tick + ecs_index(player)) % period == 0)
            characters_write(self, player, HANDOFF_AUTOSAVE);
    }
}

typedef struct final_write {
    session *session;
    handoff_kind kind;
} final_write;

static void write_chunk(tw_chunk *chunk)
{
    const final_write *job = chunk->context;
    for (uint32_t i = 0; i < chunk->count; i++)
        characters_write(job->session, chunk->entities[i], job->kind);
}

void characters_write_all(session *self, handoff_kind kind)
{
    if (!self->game.character || self->all_characters_written)
        return;
    self->all_characters_written = true;
    tw_each(self->world, .run = write_chunk, .terms = TW_TERMS(TW_HAS(tw_player)),
            .context = &(final_write){ self, kind });
}

static void check_chunk(tw_chunk *chunk)
{
    const tw_player *who = tw_read(chunk, tw_player);
    handoff_player copies[COPIES_PER_CHECK];
    handoff check = { HANDOFF_CHECK, .players = copies };
    for (uint32_t i = 0; i < chunk->count; i++) {
        if (memchr(who[i].id, '\0', sizeof who[i].id))
            copies[check.count++] = (handoff_player){ who[i].id, .entity = chunk->entities[i] };
        if (check.count == COPIES_PER_CHECK || i + 1 == chunk->count) {
            calls_hand_off(chunk->context, &check);
            check.count = 0;
        }
    }
}

void characters_check_restored(session *self)
{
    if (self->game.character)
        tw_each(self->world, .run = check_chunk, .context = self,
                .terms = TW_TERMS(TW_READ(tw_player), TW_HAS(tw_character)));
}
