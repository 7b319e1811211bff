#include "server/hosting/runner/request.h"

#include <stddef.h>

void requests_push(request_queue *queue, host_request *request)
{
    request->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = request;
    queue->last = request;
}

host_request *requests_pop(request_queue *queue)
{
    host_request *request = queue->first;
    if (request)
        queue->first = request->next;
    return request;
}

void requests_finish(request_queue *queue, const char *failure)
{
    request_queue finished = *queue;
    *queue = (request_queue){ 0 };
    for (host_request *request; (request = requests_pop(&finished));)
        request->done(request->context, failure);
}
