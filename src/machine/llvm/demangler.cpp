extern "C" {
#include "machine/llvm/demangler.h"
}

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Demangle/ItaniumDemangle.h>

#include <cstring>
#include <memory_resource>
#include <pthread.h>
#include <string>

namespace
{

using namespace llvm::itanium_demangle;

constexpr size_t MAX_WEIGHT = 256 << 10;
/* The parser recurses up to once for each byte, with no limit of its own. */
constexpr size_t MAX_BYTES_ON_CALLERS_STACK = 1024;
#ifdef __SANITIZE_ADDRESS__
constexpr size_t STACK_PER_BYTE = 16384;
#else
constexpr size_t STACK_PER_BYTE = 2048;
#endif

/* Makes the parser's nodes, and weighs each by roughly the bytes that it prints. A symbol refers
 * back to its own parts, so its name can be exponentially longer than it is. */
struct node_maker {
    demangle_form form = DEMANGLE_TYPE;
    bool elides_arguments = false;
    /* LLVM's own allocator would be compiled here with ASan's hooks, and in the library without. */
    std::pmr::monotonic_buffer_resource memory;
    llvm::DenseMap<const Node *, size_t> weights;

    template <typename Part> size_t weigh(const Part &part) const
    {
        if constexpr (std::is_convertible_v<Part, const Node *>) {
            return weights.lookup(part);
        } else if constexpr (std::is_same_v<Part, NodeArray>) {
            size_t sum = 0;
            for (const Node *node : part)
                sum += weights.lookup(node);
            return sum;
        } else if constexpr (std::is_same_v<Part, std::string_view>) {
            return part.size();
        } else {
            return 0;
        }
    }

    template <typename Kind, typename... Parts> Node *make(Parts &&...parts)
    {
        size_t weight = std::min((size_t{2} + ... + weigh(parts)), MAX_WEIGHT);
        Node *node = new (memory.allocate(sizeof(Kind))) Kind(std::forward<Parts>(parts)...);
        weights[node] = weight;
        return node;
    }

    Node *make_function(const Node *result, const Node *name, NodeArray parameters,
                        const Node *attributes, const Node * /* constraints */,
                        Qualifiers qualifiers, FunctionRefQual reference)
    {
        const Node *none = nullptr;
        return make<FunctionEncoding>(form == DEMANGLE_TYPE ? result : none, name, parameters,
                                      attributes, none, qualifiers, reference);
    }

    /* The parser calls these three. */
    template <typename Kind, typename... Parts> Node *makeNode(Parts &&...parts)
    {
        if (std::is_same_v<Kind, TemplateArgs> && elides_arguments)
            return make<NameType>(std::string_view("<...>"));
        if constexpr (std::is_same_v<Kind, FunctionEncoding>)
            return make_function(parts...);
        else
            return make<Kind>(std::forward<Parts>(parts)...);
    }

    void *allocateNodeArray(size_t count)
    {
        return memory.allocate(count * sizeof(Node *));
    }

    void reset()
    {
    }
};

struct symbol_parser : AbstractManglingParser<symbol_parser, node_maker> {
    using AbstractManglingParser::AbstractManglingParser;

    /* In a constraint, LLVM leaves a template's parameter as it is spelt ("T", "T0", "TL0_1"). But
     * a function's parameters can refer back to it, and would read f<long>(T). */
    /* NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the base calls it by CRTP */
    Node *parseTemplateParam()
    {
        const char *start = First;
        Node *node = AbstractManglingParser::parseTemplateParam();
        if (!node || node->getKind() != Node::KNameType)
            return node;
        llvm::StringRef spelling = static_cast<NameType *>(node)->getName();
        size_t number = 0;
        bool is_first = spelling.substr(spelling.find_last_of("T_") + 1).getAsInteger(10, number);
        size_t index = is_first ? 0 : number + 1;
        return spelling.data() == start && index < OuterTemplateParams.size()
                   ? OuterTemplateParams[index]
                   : node;
    }
};

char *print(const Node &node)
{
    OutputBuffer buffer;
    node.print(buffer);
    std::string name;
    int depth = 0; /* of template arguments, so that `operator>>` stays whole */
    for (char character : std::string_view(buffer)) {
        if (character == '>' && depth > 0 && name.back() == '>')
            name += ' ';
        depth = std::max(depth + (character == '<') - (character == '>'), 0);
        name += character;
    }
    free(buffer.getBuffer());
    return strdup(name.c_str());
}

struct request {
    std::string_view symbol;
    demangle_form form;
};

void *demangle(void *argument)
{
    const auto [symbol, form] = *static_cast<const request *>(argument);
    for (bool elides_arguments : {false, true}) {
        symbol_parser parser(symbol.data(), symbol.data() + symbol.size());
        parser.ASTAllocator.form = form;
        parser.ASTAllocator.elides_arguments = elides_arguments;
        const Node *node = parser.parse(form != DEMANGLE_NAME);
        if (!node)
            break;
        if (parser.ASTAllocator.weigh(node) < MAX_WEIGHT)
            return print(*node);
    }
    return nullptr;
}

} // namespace

char *demangler_read(const char *symbol, enum demangle_form form)
{
    request request{symbol, form};
    if (request.symbol.substr(0, 2) != "_Z")
        return nullptr;
    if (request.symbol.size() <= MAX_BYTES_ON_CALLERS_STACK)
        return static_cast<char *>(demangle(&request));
    void *name = nullptr;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (pthread_attr_setstacksize(&attributes, request.symbol.size() * STACK_PER_BYTE) == 0 &&
        pthread_create(&thread, &attributes, demangle, &request) == 0)
        pthread_join(thread, &name);
    pthread_attr_destroy(&attributes);
    return static_cast<char *>(name);
}
