// Throws through frames with destructors, on two threads.
#include <cstdio>
#include <stdexcept>
#include <thread>

struct Guard {
    int depth;
    ~Guard()
    {
        std::printf("left %d\n", depth);
    }
};

[[gnu::noinline]] static void descend(int depth)
{
    Guard guard{depth};
    if (!depth)
        throw std::runtime_error("bottom");
    descend(depth - 1);
}

static void attempt()
{
    try {
        descend(3);
    } catch (const std::exception &error) {
        std::puts(error.what());
    }
}

int main()
{
    attempt();
    std::thread(attempt).join();
}
