// Functions whose symbols have constraints in them from Clang 18 on, or are very long.
#include <utility>

#define WORK                                                                                       \
    {                                                                                              \
        asm volatile("nop; nop; nop");                                                             \
    }

template <typename T>
concept Wide = sizeof(T) > 1;
template <typename T> struct Box {
};
template <int N> struct NodeOfAnExpression {
};

template <Wide T> [[gnu::noinline]] void by_concept(T) WORK;

template <typename T>
    requires Wide<T>
[[gnu::noinline]] void by_clause(T, Box<Box<T>> *) WORK;

template <typename T> struct Outer {
    template <typename U, typename V>
        requires Wide<V> && Wide<T> && Wide<U>
    [[gnu::noinline]] static void member(U, V, T) WORK;
};

template <typename... Nodes> [[gnu::noinline]] void by_length(Nodes *...) WORK;

template <int... N> void call_long(std::integer_sequence<int, N...>)
{
    by_length(static_cast<NodeOfAnExpression<N> *>(nullptr)...);
}

int main()
{
    by_concept(1L);
    by_clause<int>(1, nullptr);
    Outer<short>::member(1L, 1.0, 1);
    call_long(std::make_integer_sequence<int, 220>());
}
