// Prints 64 bits from the standard library's source of entropy.
#include <cstdio>
#include <random>

int main()
{
    std::random_device entropy;
    unsigned high = entropy(), low = entropy();
    std::printf("%x %x\n", high, low);
}
