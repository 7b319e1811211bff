#include "server/hosting/request.h"

#include <stddef.h>

void errands_push(errand_queue *queue, host_request *item)
{
    item->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = item;
    queue->last = item;
}

host_request *errands_pop(errand_queue *queue)
{
    host_request *item = queue->first;
    if (item)
        queue->first = item->next;
    return item;
}

void errands_finish(errand_queue *queue, const char *failure)
{
    errand_queue taken = *queue;
    *queue = (errand_queue){ 0 };
    for (host_request *item; (item = errands_pop(&taken));)
        item->done(item->context, failure);
}
