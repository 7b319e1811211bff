#include "tools/ctl/new/copier.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define TEMPLATE_NAME "dots"

static bool fail_on(const char *verb, const char *path, error *problem)
{
    return error_fail(problem, "cannot %s '%.150s': %s", verb, path, strerror(errno));
}

/* Listing. */

static bool add_file(copier *self, const char *from, const char *to, bool is_template,
                     error *problem)
{
    if (lstat(to, &(struct stat){ 0 }) == 0)
        return error_fail(problem, "'%.150s' exists already, so nothing was written", to);
    if (errno != ENOENT)
        return fail_on("write", to, problem);
    planned_copy file = { strdup(from), strdup(to), is_template };
    if (file.from && file.to && array_push(&self->files, file))
        return true;
    free(file.from);
    free(file.to);
    return error_fail(problem, "out of memory");
}

bool copier_join(char path[PATH_MAX], const char *folder, const char *name, error *problem)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX ||
           error_fail(problem, "the path is too long");
}

bool copier_add(copier *self, const char *from, const char *to, bool is_template, error *problem)
{
    DIR *folder = opendir(from);
    if (!folder)
        return errno == ENOTDIR ? add_file(self, from, to, is_template, problem)
                                : fail_on("read", from, problem);
    bool added = true;
    for (const struct dirent *entry; added && (entry = readdir(folder));) {
        char source[PATH_MAX], target[PATH_MAX];
        if (entry->d_name[0] != '.')
            added = copier_join(source, from, entry->d_name, problem) &&
                    copier_join(target, to, entry->d_name, problem) &&
                    copier_add(self, source, target, is_template, problem);
    }
    closedir(folder);
    return added;
}

/* Writing. */

static bool make_parents(const char *path, error *problem)
{
    char parent[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        if (mkdir(parent, 0777) != 0 && errno != EEXIST)
            return fail_on("make the folder", parent, problem);
    }
    return true;
}

bool copier_make_folder(const char *path, error *problem)
{
    char inside[PATH_MAX];
    return copier_join(inside, path, "", problem) && make_parents(inside, problem);
}

/* Lua, C, C# and Godot's files agree on these escapes. */
static void write_in_string(FILE *out, char character)
{
    fprintf(out, character == '"' || character == '\\' ? "\\%c" : "%c", character);
}

static void write_in_html(FILE *out, char character)
{
    fprintf(out, character == '<' || character == '&' ? "&#%d;" : "%c", character);
}

static void write_template_line(FILE *out, const char *line, const char *name)
{
    const char *string = strstr(line, "\"" TEMPLATE_NAME "\"");
    const char *mark = string ? string : strstr(line, ">" TEMPLATE_NAME "<");
    if (mark) {
        fwrite(line, 1, (size_t)(mark + 1 - line), out);
        for (; *name; name++)
            (string ? write_in_string : write_in_html)(out, *name);
        line = mark + 1 + strlen(TEMPLATE_NAME);
    }
    fputs(line, out);
}

static bool write_file(const planned_copy *file, FILE *in, const char *name, error *problem)
{
    FILE *out = fopen(file->to, "wx");
    if (!out)
        return fail_on("write", file->to, problem);
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, in)) > 0;) {
        if (file->is_template)
            write_template_line(out, line, name);
        else
            fwrite(line, 1, (size_t)length, out);
    }
    free(line);
    bool failed = ferror(in) || ferror(out);
    return (fclose(out) == 0 && !failed) || fail_on("write", file->to, problem);
}

bool copier_write(const copier *self, const char *name, error *problem)
{
    bool written = true;
    for (uint32_t i = 0; written && i < self->files.count; i++) {
        const planned_copy *file = &self->files.items[i];
        FILE *in = fopen(file->from, "r");
        if (!in)
            return fail_on("read", file->from, problem);
        written = make_parents(file->to, problem) && write_file(file, in, name, problem);
        fclose(in);
    }
    return written;
}

void copier_free(copier *self)
{
    for (uint32_t i = 0; i < self->files.count; i++) {
        free(self->files.items[i].from);
        free(self->files.items[i].to);
    }
    array_free(&self->files);
}
