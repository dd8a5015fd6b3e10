/* The host's end of the rings, with the test as a writer that does not keep to the rules. */
#include "trace/format/code.h"
#include "trace/format/ring.h"
#include "trace/live/receiver.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/shm.h>

#include <cmocka.h>

struct link {
    struct trace_sink sink;
    struct process_tree *process_tree;
    struct receiver *receiver;
    struct ring *code, *thread;
    uint64_t blocks, words, ended;
    uint64_t calls, words_at_call, latest_file;
};

static void define_block(void *context, const struct trace_block *block)
{
    assert_int_equal(block->count, 2);
    assert_memory_equal(block->sizes, "\3\4", 2);
    assert_null(block->path);
    ((struct link *)context)->blocks++;
}

static void *start_thread(void *context)
{
    return context;
}

static void consume(void *context, void *thread, const uint64_t *words, size_t count)
{
    (void)thread, (void)words;
    ((struct link *)context)->words += count;
}

static void end_thread(void *context, void *thread)
{
    (void)thread;
    ((struct link *)context)->ended++;
}

static void system_call(void *context, void *thread, const struct system_call *call)
{
    struct link *link = context;
    (void)thread;
    link->calls++;
    link->words_at_call = link->words;
    link->latest_file = call->file_id;
}

static void poll_link(const struct link *link)
{
    struct error error;
    assert_true(receiver_poll(link->receiver, &error));
}

static void open_link(struct link *link)
{
    struct error error;
    *link = (struct link){
        .sink = {link, define_block, start_thread, consume, end_thread, NULL, NULL, system_call},
        .process_tree = process_tree_new((char *[]){"test", NULL})};
    link->receiver =
        receiver_new((struct control_settings){0}, &link->sink, link->process_tree, &error);
    assert_non_null(link->receiver);
    struct control *control = receiver_control(link->receiver);
    control->request = REQUEST_ASKED;
    poll_link(link);
    link->code = shmat(control->settings.code_ring, NULL, 0);
    link->thread = shmat(control->answer, NULL, 0);
}

/* Returns whether the trace was found damaged. */
static bool close_link(const struct link *link)
{
    receiver_finish(link->receiver);
    bool damaged = receiver_is_damaged(link->receiver);
    receiver_free(link->receiver);
    process_tree_free(link->process_tree);
    shmdt(link->code);
    shmdt(link->thread);
    assert_int_equal(link->ended, 1);
    return damaged;
}

static void reads_past_what_is_published_only_at_the_end(void **state)
{
    (void)state;
    struct link link;
    open_link(&link);
    link.thread->published = 100;
    link.thread->cursor = 123;
    poll_link(&link);
    assert_int_equal(link.words, 100);
    assert_false(close_link(&link));
    assert_int_equal(link.words, 123);
}

static void drops_a_ring_with_an_impossible_position(void **state)
{
    (void)state;
    const uint64_t positions[] = {99, 101 + RING_WORDS, UINT64_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(positions); i++) {
        struct link link;
        open_link(&link);
        link.thread->published = 100;
        poll_link(&link);
        link.thread->published = positions[i];
        poll_link(&link);
        assert_int_equal(link.thread->consumed, positions[i]); /* so the writer never waits */
        assert_true(close_link(&link));
        assert_int_equal(link.words, 100);
    }
}

static void accepts_a_changed_record_only_if_it_is_still_valid(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const size_t bytes = offsetof(struct code_block_record, data) + 2 + 3 + 4;
    for (int round = 0; round < 300; round++) {
        struct link link;
        open_link(&link);
        union code_record record = {
            .block = {{CODE_BLOCK, bytes}, .mapping = CODE_NO_MAPPING, .count = 2, .data = {3, 4}}};
        size_t changed = g_rand_int_range(random, 0, (int)bytes);
        link.code->published = code_record_words(record.header);
        ((uint8_t *)&record)[changed] ^= g_rand_int_range(random, 4, 256);
        memcpy(link.code->words, &record, bytes);

        bool is_free_form = (changed >= offsetof(struct code_block_record, address) &&
                             changed < offsetof(struct code_block_record, mapping)) ||
                            changed >= offsetof(struct code_block_record, data) + 2;
        assert_int_equal(close_link(&link), !is_free_form);
        assert_int_equal(link.blocks, is_free_form);
    }
}

static void add_call(const struct link *link, uint64_t place, struct system_call call)
{
    link->thread->events[link->thread->events_written++ % RING_EVENTS] =
        (struct ring_event){.place = place, .parts = EVENT_CALL, .call = call};
}

static void delivers_a_call_at_its_place(void **state)
{
    (void)state;
    struct link link;
    open_link(&link);
    link.thread->published = link.thread->cursor = 100;
    add_call(&link, 37, (struct system_call){.class = CALL_READ, .file_id = 123456});
    poll_link(&link);
    assert_int_equal(link.words_at_call, 37);
    assert_int_equal(link.words, 100);
    assert_int_equal(link.latest_file, 1);
    add_call(&link, 100, (struct system_call){.class = CALL_CREATE, .file_id = 123456});
    assert_false(close_link(&link));
    assert_int_equal(link.calls, 2);
    assert_int_equal(link.latest_file, 2);
}

static void drops_a_ring_with_an_impossible_call(void **state)
{
    (void)state;
    const struct ring_event events[] = {
        {.place = 101},
        {.call.class = CALL_CLASS_COUNT},
        {.call.file = FILE_KIND_COUNT},
        {.call = {.class = CALL_UNMAP, .address = 1, .bytes = UINT64_MAX}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        struct link link;
        open_link(&link);
        link.thread->published = link.thread->cursor = 100;
        add_call(&link, events[i].place, events[i].call);
        poll_link(&link);
        assert_int_equal(link.thread->events_consumed, 1); /* so the writer never waits */
        assert_true(close_link(&link));
        assert_int_equal(link.calls, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_past_what_is_published_only_at_the_end),
        cmocka_unit_test(drops_a_ring_with_an_impossible_position),
        cmocka_unit_test(accepts_a_changed_record_only_if_it_is_still_valid),
        cmocka_unit_test(delivers_a_call_at_its_place),
        cmocka_unit_test(drops_a_ring_with_an_impossible_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
