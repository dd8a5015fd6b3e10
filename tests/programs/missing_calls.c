/* A child makes two system calls that QEMU does not have. */
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
    if (fork() == 0) {
        for (int i = 0; i < 50; i++)
            syscall(SYS_io_uring_setup, 0, 0);
        syscall(SYS_io_setup, 0, 0);
    }
    wait(NULL);
    return 0;
}
