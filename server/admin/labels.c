#include "server/admin/labels.h"

#include "server/admin/api_call.h"
#include "server/ecs/host.h"

#include <locale.h>
#include <stdio.h>
#include <wctype.h>

/* The component with the highest rank names the kind. */
static uint32_t rank_of(const tw_component *component, uint32_t number, const tw_game *game)
{
    if (component == game->position)
        return 2;
    if (strncmp(component->name, "tw_", strlen("tw_")) == 0)
        return 1;
    return 3 + (component->size ? number : 2 * TW_MAX_COMPONENTS - number);
}

const char *label_kind(session *game, tw_entity entity)
{
    const tw_world *world = session_world(game);
    uint32_t numbers[TW_MAX_COMPONENTS], highest = 0;
    uint32_t count = ecs_components_of(world, entity, numbers, TW_MAX_COMPONENTS);
    const char *kind = "Entity";
    for (uint32_t i = 0; i < count; i++) {
        const tw_component *component = ecs_component_at(world, numbers[i]);
        if (component == &tw_player_component)
            return "Player";
        uint32_t rank = rank_of(component, numbers[i], session_game(game));
        if (rank > highest) {
            highest = rank;
            kind = component->name;
        }
    }
    return kind;
}

static label player_label(const tw_world *world, tw_entity entity)
{
    const tw_player *player = ecs_get(world, entity, ecs_number(world, &tw_player_component));
    label found = { "" };
    if (player && *player->name)
        memcpy(found.text, player->name, TW_MAX_NAME);
    else if (player)
        memcpy(found.text, player->id, TW_MAX_PLAYER_ID);
    return found;
}

label label_own(tw_world *world, tw_entity entity)
{
    const char *name = tw_entity_name(world, entity);
    if (!name)
        return player_label(world, entity);
    label found;
    snprintf(found.text, sizeof found.text, "%s", name);
    return found;
}

/* Searching. */

static locale_t utf8_locale;

static void load_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

void label_fold(const char *text, folded_text *folded)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, load_locale);
    locale_t before = uselocale(utf8_locale); /* which changes nothing if the system lacks it */
    size_t count = 0;
    for (size_t left = strnlen(text, LABEL_MAX_BYTES), used; left; left -= used, text += used) {
        wchar_t character;
        used = (unsigned char)*text < 0x80 ? 0 : mbrtowc(&character, text, left, &(mbstate_t){ 0 });
        if (!used || used > left) { /* ASCII, or a byte that is not part of a character */
            character = (unsigned char)*text;
            used = 1;
        }
        folded->text[count++] = (wchar_t)towlower((wint_t)character);
    }
    folded->text[count] = L'\0';
    uselocale(before);
}

static bool contains(const char *text, const folded_text *wanted)
{
    if (!*text)
        return false;
    folded_text folded;
    label_fold(text, &folded);
    return wcsstr(folded.text, wanted->text);
}

bool label_matches(session *game, tw_entity entity, const folded_text *wanted)
{
    tw_world *world = session_world(game);
    return (iswdigit((wint_t)*wanted->text) && contains(entity_digits(entity).text, wanted)) ||
           contains(label_own(world, entity).text, wanted) ||
           contains(player_label(world, entity).text, wanted) ||
           contains(label_kind(game, entity), wanted);
}
