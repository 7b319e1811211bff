#ifndef TESTS_PACKAGING_EXPECT_H
#define TESTS_PACKAGING_EXPECT_H

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)  \
    ((condition) ? (void)0 \
                 : (fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition), exit(1)))

#endif
