/* A trace must never be what fills a disk. */
#ifndef IMPORTTRACE_TRACE_WRITE_DISK_ROOM_H
#define IMPORTTRACE_TRACE_WRITE_DISK_ROOM_H

#include <stdint.h>

#define PROBLEM_DISK_NEARLY_FULL "the disk is nearly full (less than 256 MB and 5% of it is free)"

/* How many bytes may go to the descriptor's file system before it is nearly full. */
uint64_t disk_room(int descriptor);

#endif
