#include "common/base/text.h"

#include <criterion/criterion.h>
#include <string.h>

static size_t valid(const char *text)
{
    return text_valid_length(text, strlen(text));
}

Test(text, characters_of_every_length_are_valid)
{
    cr_assert_eq(valid("a\xc3\xa9\xe2\x82\xac\xf0\x9f\x8e\xae"), 10);
}

Test(text, ill_formed_utf8_ends_the_valid_prefix)
{
    cr_assert_eq(valid("ab\xc0\x80"), 2, "overlong");
    cr_assert_eq(valid("ab\xed\xa0\x80"), 2, "surrogate");
    cr_assert_eq(valid("ab\xf4\x90\x80\x80"), 2, "past U+10FFFF");
    cr_assert_eq(valid("ab\xe2\x82"), 2, "cut short");
    cr_assert_eq(valid("ab\x80"), 2, "stray continuation");
    cr_assert_eq(text_valid_length("ab\0c", 4), 2, "NUL");
}

Test(text, printable_copy_has_no_controls_and_no_half_character)
{
    const char text[] = "a\n\x1b\xc2\x9b\xff\xe2\x82\xac";
    char copy[9];
    text_copy_printable(copy, sizeof copy, text, sizeof text - 1);
    cr_assert_str_eq(copy, "a????\xe2\x82\xac");
    text_copy_printable(copy, sizeof copy - 1, text, sizeof text - 1);
    cr_assert_str_eq(copy, "a????");
}
