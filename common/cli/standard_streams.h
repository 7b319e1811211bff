/* Sends what anyone in the process prints to stdout and stderr through output queues. */
#ifndef COMMON_CLI_STANDARD_STREAMS_H
#define COMMON_CLI_STANDARD_STREAMS_H

#include "common/cli/output_queue.h"

/* Call it once, before anything keeps a copy of either pointer. The descriptors are left alone, so
 * a sanitizer's report and a child's output do not depend on this process living on. It does
 * nothing but on glibc, the one library that lets the streams be replaced. */
void standard_streams_replace(output_queue *out, output_queue *err);

#endif
