#include "server/services/http_syntax.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

bool http_is_token(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("!#$%&'*+-.^_`|~", *at))
            return false;
    return *text;
}

bool http_is_header_value(const char *text)
{
    for (const char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at) && *at != '\t')
            return false;
    return true;
}

static bool append(char *url, const char *text, size_t size, error *problem)
{
    size_t length = strlen(url);
    if (size > HTTP_MAX_URL - length)
        return error_fail(problem, "the URL is longer than %d bytes", HTTP_MAX_URL);
    memcpy(url + length, text, size);
    url[length + size] = '\0';
    return true;
}

static bool append_argument(char *url, const char *argument, error *problem)
{
    const char *authority = strstr(url, "://");
    bool in_query = strchr(url, '?');
    if (!in_query && !(authority && strchr(authority + strlen("://"), '/')))
        return error_fail(problem, "a {} may stand only in a URL's path or query");
    /* No escape keeps a server from reading these as a step to another path. */
    if (!in_query && strspn(argument, ".") == strlen(argument))
        return error_fail(problem, "an argument in a URL's path cannot be empty, or only dots");

    char *escaped = curl_easy_escape(NULL, argument, 0);
    bool appended = escaped ? append(url, escaped, strlen(escaped), problem)
                            : error_fail(problem, "out of memory");
    curl_free(escaped);
    return appended;
}

bool http_url_fill(char url[HTTP_MAX_URL + 1], const char *pattern, const char *const *arguments,
                   error *problem)
{
    url[0] = '\0';
    const char *place;
    for (; (place = strstr(pattern, "{}")) && *arguments; pattern = place + strlen("{}"))
        if (!append(url, pattern, (size_t)(place - pattern), problem) ||
            !append_argument(url, *arguments++, problem))
            return false;
    if (place || *arguments)
        return error_fail(problem, "the URL has %s {} than there are arguments",
                          place ? "more" : "fewer");
    return append(url, pattern, strlen(pattern), problem);
}

static char *join_parts(const char *scheme, char *host, const char *port, const char *path)
{
    for (char *at = host; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    size_t size = strlen(scheme) + strlen(host) + strlen(port) + strlen(path) + sizeof "://:";
    char *joined = malloc(size);
    if (joined)
        snprintf(joined, size, "%s://%s:%s%s", scheme, host, port, path);
    return joined;
}

char *http_url_canonical(const char *url, error *problem)
{
    static const CURLUPart names[] = { CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT,
                                       CURLUPART_PATH };
    char *parts[4] = { 0 }, *canonical = NULL;
    CURLU *parsed = curl_url();
    CURLUcode failure = parsed ? curl_url_set(parsed, CURLUPART_URL, url, 0) : CURLUE_OUT_OF_MEMORY;
    for (size_t i = 0; !failure && i < 4; i++)
        failure = curl_url_get(parsed, names[i], &parts[i], CURLU_DEFAULT_PORT);

    if (failure == CURLUE_BAD_SCHEME ||
        (parts[0] && strcmp(parts[0], "http") != 0 && strcmp(parts[0], "https") != 0))
        error_set(problem, "a URL must start with http:// or https://");
    else if (failure)
        error_set(problem, "bad URL: %s", curl_url_strerror(failure));
    else if (!(canonical = join_parts(parts[0], parts[1], parts[2], parts[3])))
        error_set(problem, "out of memory");

    for (size_t i = 0; i < 4; i++)
        curl_free(parts[i]);
    curl_url_cleanup(parsed);
    return canonical;
}
