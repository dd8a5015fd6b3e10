/* Writes a resolved CPU back as a description. */
#include "machine/cpu/cpu.h"
#include "machine/cpu/description.h"

#include <float.h>

static json_t *value_json(const struct cpu *cpu, size_t index)
{
    double value = parameter_get(&cpu->parameters, index);
    if (parameter_table[index].kind == PARAMETER_FLAG)
        return json_boolean(value != 0);
    json_int_t whole = (json_int_t)value;
    return (double)whole == value ? json_integer(whole) : json_real(value);
}

char *cpu_describe(const struct cpu *cpu)
{
    json_t *sources = json_object();
    json_t *parameters = json_object();
    for (size_t index = 0; index < PARAMETER_TOTAL; index++) {
        const struct cpu_source *source = &cpu->sources[index];
        json_object_set_new(sources, source->key, json_string(source->citation));
        json_object_set_new(
            parameters, parameter_table[index].name,
            json_pack("{s:o, s:s}", "value", value_json(cpu, index), "source", source->key));
    }
    /* With no base, llvm_model gives the instruction set as well as the tables. */
    const char *llvm_model = cpu->base ? cpu->llvm_model : cpu->instruction_set;
    json_t *document = json_pack(
        "{s:i, s:s, s:s, s:s*, s:s, s:s, s:o, s:o}", "schema_version", DESCRIPTION_VERSION, "name",
        cpu->name, "arch", cpu->arch->name, "inherits", cpu->base, "llvm_model", llvm_model,
        "quality", cpu_quality_names[cpu->quality], "sources", sources, "parameters", parameters);
    json_object_set(document, "units", cpu->corrections.unit_fields);
    json_object_set(document, "instructions", cpu->corrections.instruction_fields);
    char *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(DBL_DIG));
    json_decref(document);
    return text;
}
