// Templates, lambdas and members, inlined several deep.
#include <algorithm>

namespace shapes
{
struct Box {
    unsigned side;
    unsigned area() const
    {
        return side * side;
    }
};
} // namespace shapes

int main(int argc, char **)
{
    shapes::Box boxes[100];
    unsigned seed = argc;
    std::generate(boxes, boxes + 100, [&] { return shapes::Box{(seed = seed * 69069 + 1) >> 20}; });
    std::sort(boxes, boxes + 100, [](auto a, auto b) { return a.area() < b.area(); });
    return boxes[0].side > boxes[99].side;
}
