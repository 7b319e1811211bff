#include "server/rules/blocks.h"

#include "common/base/array.h"

#include <assert.h>
#include <string.h>

enum { OR = 1, AND, COMPARISON, SUM, PRODUCT, UNARY };

#define CHOICES(...) .choices = ((const block_choice[]){ __VA_ARGS__, { 0 } })

static const slot_kind slot_kinds[] = {
    { "number", SLOT_VALUE, .shape = "number" },
    { "text", SLOT_VALUE, .shape = "text" },
    { "flag", SLOT_VALUE, .shape = "flag" },
    { "entity", SLOT_VALUE, .shape = "entity" },
    { "any", SLOT_VALUE, .shape = "any" },
    { "actions", SLOT_LIST, .shape = "action" },
    { "parts", SLOT_LIST, .shape = "part" },
    { "event parts", SLOT_LIST, .shape = "event part" },
    { "fields", SLOT_LIST, .shape = "field" },
    { "label", .class = SLOT_LABEL },
    { "name", .class = SLOT_NAME },
    { "variable", .class = SLOT_VARIABLE },
    { "new variable", .class = SLOT_VARIABLE },
    { "binding", .class = SLOT_BINDING },
    { "component", .class = SLOT_REFERENCE },
    { "optional component", SLOT_REFERENCE, .is_optional = true },
    { "field", SLOT_REFERENCE, .is_field = true },
    { "sent event", SLOT_REFERENCE, .is_event = true },
    { "received event", SLOT_REFERENCE, .is_event = true },
    { "event field", SLOT_REFERENCE, .is_event = true, .is_field = true },
    { "operator", SLOT_CHOICE,
      CHOICES({ "+", "+", SUM }, { "-", "-", SUM }, { "*", "*", PRODUCT }, { "/", "/", PRODUCT },
              { "modulo", "%", PRODUCT }) },
    { "comparison", SLOT_CHOICE,
      CHOICES({ "=", "==", COMPARISON }, { "is not", "~=", COMPARISON }, { "<", "<", COMPARISON },
              { "<=", "<=", COMPARISON }, { ">", ">", COMPARISON }, { ">=", ">=", COMPARISON }) },
    { "connective", SLOT_CHOICE, CHOICES({ "and", "and", AND }, { "or", "or", OR }) },
    { "function", SLOT_CHOICE,
      CHOICES({ "round down", "floor", 0 }, { "round up", "ceil", 0 }, { "absolute", "abs", 0 },
              { "square root", "sqrt", 0 }, { "sine", "sin", 0 }, { "cosine", "cos", 0 }) },
    { "audience", SLOT_CHOICE,
      CHOICES({ "everyone", "\"all\"", 0 }, { "its owner", "\"owner\"", 0 },
              { "nobody", "\"none\"", 0 }) },
    { "type", SLOT_CHOICE,
      CHOICES({ "number", "\"float\"", 0 }, { "whole number", "\"i32\"", 0 },
              { "coordinate", "{ \"float\", precision = 0.01, motion = \"linear\" }", 0 },
              { "axis", "{ \"float\", min = -1, max = 1 }", 0 }, { "yes or no", "\"bool\"", 0 },
              { "text", "\"string\"", 0 }, { "entity", "\"entity\"", 0 }) },
};

#define QUERY "with {component} and {optional component} but not {optional component}"

static const block_kind block_kinds[] = {
    { "each tick for", "Rules", "rule",
      "rule {label=my rule}\neach tick, for each {binding=it} " QUERY " {actions}",
      .lua = "tw.system($S1, { $Q3 }, function($2, $Bdt)$6end)" },
    { "each tick", "Rules", "rule", "rule {label=my rule}\neach tick {actions}",
      .lua = "tw.system($S1, {}, function(dt)$2end)" },
    { "on start", "Rules", "rule", "when the world is new {actions}",
      .lua = "tw.hook(\"start\", function()$1end)" },
    { "on join", "Rules", "rule", "when a {binding=player} joins {actions}",
      .lua = "tw.hook(\"join\", function($1)$2end)" },
    { "on leave", "Rules", "rule", "when a {binding=player} leaves {actions}",
      .lua = "tw.hook(\"leave\", function($1)$2end)" },
    { "on event", "Rules", "rule", "when a {binding=player} sends {received event} {actions}",
      .lua = "tw.hook($2, function($1, event)$3end)" },
    { "on timer", "Rules", "rule", "when the timer {label=my timer} of {binding=it} ends {actions}",
      .lua = "tw.hook(\"timer\", if_named($1, function($2)$3end))" },

    { "component", "Declare", "rule", "component {name=Health} seen by {audience} {fields}",
      .lua = "tw.component($1, {$3}, { sync = $2 })" },
    { "input", "Declare", "rule", "input {name=Controls} {fields}", .lua = "tw.input($1, {$2})" },
    { "event", "Declare", "rule", "event {name=Cheer} {fields}", .lua = "tw.event($1, {$2})" },
    { "field", "Declare", "field", "field {name=points} of type {type}", .lua = "$K1 = $2," },
    { "variable", "Declare", "rule", "lasting variable {name=score} of type {type}", .lua = "" },

    { "if", "Control", "action", "if {flag} {actions}", .lua = "if $1 then$2end" },
    { "if else", "Control", "action", "if {flag} {actions} otherwise {actions}",
      .lua = "if $1 then$2else$3end" },
    { "repeat", "Control", "action", "repeat {number=10} times {actions}",
      .lua = "for _ = 1, math.min($1, 10000) do$2end" },
    { "start timer", "Control", "action",
      "start the timer {label=my timer} of {entity} for {number=5} s",
      .lua = "tw.timer($3).RuleTimer = { name = $1, subject = $2 }" },
    { "log", "Control", "action", "write {any=hello} in the log", .lua = "print($1)" },
    { "note", "Control", "action", "note: {label=why}", .lua = "-- $1" },

    { "for each", "Entities", "action", "for each {binding=other} " QUERY " {actions}",
      .lua = "for $1 in tw.each { $Q2 } do$5end" },
    { "for each near", "Entities", "action",
      "for each {binding=other} with {component} within {number=10} of {entity} {actions}",
      .lua = "for _, $1 in ipairs((tw.search { around = $4, radius = $3, with = $2 })) do$5end" },
    { "move", "Entities", "action", "move {entity} toward {entity} at speed {number=10}",
      .lua = "tw.move_toward($1, $2, $L3 * $Ddt)", .precedence = PRODUCT },
    { "spawn", "Entities", "action", "spawn {new variable=new} {parts}",
      .lua = "$A1 = tw.spawn {$T2}" },
    { "give", "Entities", "action", "give {entity} {parts}", .lua = "do$G2end" },
    { "with", "Entities", "part", "with {component}", .lua = "" },
    { "with value", "Entities", "part", "with {field} = {any=0}", .lua = "$K1 = $2" },
    { "despawn", "Entities", "action", "despawn {entity}", .lua = "$1:despawn()" },
    { "nearest", "Entities", "entity", "nearest {component} within {number=10} of {entity}",
      .lua = "tw.search { shape = \"nearest\", around = $3, radius = $2, with = $1 }[1]" },
    { "distance", "Entities", "number", "distance from {entity} to {entity}",
      .lua = "tw.distance($1, $2)" },
    { "exists", "Entities", "flag", "{entity} exists", "$1 ~= nil", COMPARISON },

    /* The editor offers these for each component or field. */
    { "has", "Components", "flag", "{entity} has {component}", "$1$M2 ~= nil", COMPARISON },
    { "add", "Components", "action", "add {component} to {entity}", .lua = "$2$M1 = true" },
    { "remove", "Components", "action", "remove {component} from {entity}", .lua = "$2$M1 = nil" },
    { "count", "Components", "number", "how many have {component}", .lua = "tw.count($1)" },
    { "get", "Components", "any", "{field} of {entity}", .lua = "$F1" },
    { "set", "Components", "action", "set {field} of {entity} to {any=0}", .lua = "$F1 = $3" },
    { "change", "Components", "action", "change {field} of {entity} by {number=1}",
      "$F1 = $F1 + $R3", SUM },

    { "send", "Events", "action", "send {sent event} to {entity} {event parts}",
      .lua = "$2:send($1, {$3})" },
    { "send all", "Events", "action", "send {sent event} to everyone {event parts}",
      .lua = "tw.send_all($1, {$2})" },
    { "saying", "Events", "event part", "with {event field} = {any=0}", .lua = "$K1 = $2," },
    { "received", "Events", "any", "received {event field}", .lua = "event$M1" },

    { "let", "Variables", "action", "set {new variable=speed} to {any=0}", .lua = "$A1 = $2" },
    { "var", "Variables", "any", "{variable}", .lua = "$1" },

    { "math", "Numbers", "number", "{number=1} {operator} {number=1}", .lua = "$L1 $2 $R3" },
    { "function", "Numbers", "number", "{function} of {number=1}", .lua = "math.$1($2)" },
    { "limit", "Numbers", "number", "{number=50} kept from {number=0} to {number=100}",
      .lua = "math.max($2, math.min($1, $3))" },
    { "random", "Numbers", "number", "random number from {number=0} to {number=1}",
      .lua = "random_between($1, $2)" },
    { "random whole", "Numbers", "number", "random whole number from {number=1} to {number=6}",
      .lua = "math.random($1, $2)" },
    { "dt", "Numbers", "number", "seconds in a tick", .lua = "$Ddt" },
    { "tick", "Numbers", "number", "ticks so far", .lua = "tw.tick()" },

    { "compare", "Logic", "flag", "{any=1} {comparison} {any=1}", .lua = "$R1 $2 $R3" },
    { "logic", "Logic", "flag", "{flag} {connective} {flag}", .lua = "$L1 $2 $R3" },
    { "not", "Logic", "flag", "not {flag}", "not $L1", UNARY },
    { "join", "Logic", "text", "{any=hello} joined with {any=world}",
      .lua = "string.format(\"%s%s\", $1, $2)" },
};

const block_kind *block_find(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(block_kinds); i++)
        if (strcmp(block_kinds[i].name, name) == 0)
            return &block_kinds[i];
    return NULL;
}

uint32_t block_slots(const block_kind *kind, const slot_kind *slots[BLOCK_MAX_SLOTS])
{
    uint32_t count = 0;
    for (const char *at = kind->label; (at = strchr(at, '{')); count++) {
        size_t length = strcspn(++at, "=}");
        const slot_kind *slot = slot_kinds;
        while (strncmp(slot->name, at, length) != 0 || slot->name[length])
            slot++;
        assert(slot < slot_kinds + COUNT_OF(slot_kinds) && count < BLOCK_MAX_SLOTS);
        slots[count] = slot;
    }
    return count;
}

const block_choice *slot_find_choice(const slot_kind *slot, const char *word)
{
    for (const block_choice *choice = slot->choices; word && choice->word; choice++)
        if (strcmp(choice->word, word) == 0)
            return choice;
    return NULL;
}

bool shape_is_value(const char *shape)
{
    for (const slot_kind *slot = slot_kinds; slot->class == SLOT_VALUE; slot++)
        if (strcmp(slot->shape, shape) == 0)
            return true;
    return false;
}

static json_t *describe_slot(const slot_kind *slot)
{
    static const char *const classes[] = { "value", "list",     "choice",  "label",
                                           "name",  "variable", "binding", "reference" };
    json_t *words = json_array();
    for (const block_choice *choice = slot->choices; choice && choice->word; choice++)
        json_array_append_new(words, json_string(choice->word));
    return json_pack("{ss ss? so}", "class", classes[slot->class], "shape", slot->shape, "choices",
                     words);
}

json_t *blocks_describe(void)
{
    json_t *slots = json_object(), *blocks = json_array();
    for (const slot_kind *slot = slot_kinds; slot < slot_kinds + COUNT_OF(slot_kinds); slot++)
        json_object_set_new(slots, slot->name, describe_slot(slot));
    for (const block_kind *kind = block_kinds; kind < block_kinds + COUNT_OF(block_kinds); kind++)
        json_array_append_new(blocks, json_pack("{ss ss ss ss}", "name", kind->name, "category",
                                                kind->category, "shape", kind->shape, "label",
                                                kind->label));
    return json_pack("{so so}", "slots", slots, "blocks", blocks);
}
