#include "cli/measure_noise.h"

#include "views/render/noise.h"
#include "views/render/units.h"

#include <glib.h>
#include <signal.h>
#include <unistd.h>

enum {
    DEFAULT_ENSEMBLES = 1000,
    MAX_ENSEMBLES = 1000000,
    MAX_SAMPLES = 100000000,
    LONG_SECONDS = 10,    /* a run expected to take longer is announced */
    DEFAULT_DEADLINE = 17 /* seconds of ensembles, when no size is given */
};

static struct figure duration(double seconds)
{
    struct figure figure;
    if (seconds < 120)
        g_snprintf(figure.text, sizeof figure.text, "%.0f s", seconds);
    else if (seconds < 2 * 3600)
        g_snprintf(figure.text, sizeof figure.text, "%.0f minutes", seconds / 60);
    else
        g_snprintf(figure.text, sizeof figure.text, "%.1f hours", seconds / 3600);
    return figure;
}

static volatile sig_atomic_t is_interrupted;

static void note_interrupt(int signal)
{
    (void)signal;
    is_interrupted = true;
}

static void show_progress(const struct noise *noise)
{
    double left = noise->facts.seconds / noise->ensembles;
    left *= noise->ensembles_wanted - noise->ensembles;
    fprintf(stderr, "\r\033[Kensemble %u of %u, %s left", noise->ensembles, noise->ensembles_wanted,
            duration(left).text);
}

static void take_turns(struct noise *noise, bool has_deadline)
{
    /* The first Ctrl-C ends the run after this turn; the second ends it at once. */
    struct sigaction before, action = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, &before);
    if (noise->expected_seconds > LONG_SECONDS)
        fprintf(stderr, "takt: this will take about %s; Ctrl-C reports the ensembles so far\n",
                duration(noise->expected_seconds).text);

    /* Drawing wakes the terminal, which is noise too, so it is rare. */
    bool has_progress = isatty(STDERR_FILENO);
    double shown = 0;
    do {
        noise_take_turn(noise);
        if (has_progress && noise->facts.seconds > shown + 0.5) {
            shown = noise->facts.seconds;
            show_progress(noise);
        }
    } while (noise->ensembles < noise->ensembles_wanted && !is_interrupted &&
             !(has_deadline && noise->facts.seconds > DEFAULT_DEADLINE));
    if (shown > 0)
        fputs("\r\033[K", stderr);
    sigaction(SIGINT, &before, NULL);
}

int measure_noise(const struct noise_options *options, const struct output *output)
{
    struct error error;
    unsigned ensembles = options->ensembles ? options->ensembles : DEFAULT_ENSEMBLES;
    g_autofree struct noise *noise = noise_start(ensembles, options->samples, &error);
    if (!noise)
        return cli_fail(&error);
    take_turns(noise, !options->ensembles && !options->samples);
    noise_finish(noise);
    noise_print(noise, output);
    if (noise->ensembles == ensembles)
        return STATUS_OK;
    cli_warn("stopped after %u of %u ensembles: %s", noise->ensembles, ensembles,
             is_interrupted ? "interrupted"
                            : "the machine slowed down; --ensembles sets no deadline");
    return is_interrupted ? STATUS_ERROR : STATUS_OK;
}

#define OPTIONS struct noise_options
const struct command_option noise_option_table[] = {
    {"noise", NULL, STORES(is_wanted),
     .help = "time nothing, as Paoloni did, and name the causes of the noise"},
    {"ensembles", "N", STORES(ensembles), .detail = MAX_ENSEMBLES,
     .help = "with --noise: the number of ensembles (1000)"},
    {"samples", "N", STORES(samples), .detail = MAX_SAMPLES,
     .help = "with --noise: the samples in each; Paoloni took 100000 (the default is as many as "
             "fit in a few seconds)"},
    {0},
};
