/* Copies files and folders into a folder, and never replaces a file. All are listed first, so that
 * nothing is written if one is in the way. */
#ifndef TOOLS_CTL_NEW_COPIER_H
#define TOOLS_CTL_NEW_COPIER_H

#include "common/base/array.h"
#include "common/base/error.h"

#include <limits.h>

typedef struct planned_copy {
    char *from, *to;
    bool is_template;
} planned_copy;

/* Empty when zeroed. */
typedef struct copier {
    ARRAY(planned_copy) files;
} copier;

bool copier_join(char path[PATH_MAX], const char *folder, const char *name, error *problem);

/* Lists a file, or all that is in a folder. False if it cannot be read, or a target exists. */
bool copier_add(copier *self, const char *from, const char *to, bool is_template, error *problem);

/* Makes the folder, and those above it. */
bool copier_make_folder(const char *path, error *problem);

/* In a template, `name` replaces the string "dots" and the title dots, escaped as each needs. */
bool copier_write(const copier *self, const char *name, error *problem);

void copier_free(copier *self);

#endif
