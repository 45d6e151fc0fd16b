/* Printing, timing and stopping on each machine that tools/c_targets.py builds for. */
#include <stdint.h>

#if defined(__AVR__)
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>

static void say_character(char character) {
    UCSR0B = 1 << TXEN0;
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (uint8_t)character;
}

/* Cycles, up to 65,535. */
static inline void start_clock(void) {
    TCCR1B = 1;
    TCNT1 = 0;
}
static inline int32_t read_clock(void) { return TCNT1; }

static int finish(void) {
    cli();
    sleep_enable();
    sleep_cpu();
    return 0;
}

#elif defined(__ARM_ARCH_6M__)
#define TIMER(offset) (*(volatile uint32_t *)(0x40008000 + (offset)))

int main(void);
__attribute__((section(".vectors"), used)) static const struct {
    uint32_t stack;
    int (*reset)(void);
} vectors = {0x20004000, main};

static void ask_host(uint32_t request, const void *argument) {
    register uint32_t first __asm__("r0") = request;
    register const void *second __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(first) : "r"(second) : "memory");
}

static void say_character(char character) { ask_host(3, &character); }

/* Instructions: the nRF51's timer runs at 16 MHz, and QEMU counts one each nanosecond. */
static inline void start_clock(void) {
    TIMER(0x508) = 3; /* 32 bits */
    TIMER(0x510) = 0; /* no prescaler */
    TIMER(0x00C) = TIMER(0x000) = 1; /* clear and start */
}
static inline int32_t read_clock(void) {
    TIMER(0x040) = 1;
    return (int32_t)(TIMER(0x540) * 125 / 2);
}

static int finish(void) {
    ask_host(0x18, (const void *)0x20026);
    return 0;
}

#else
#include <stdio.h>

static void say_character(char character) { putchar(character); }
static int finish(void) { return 0; }
#endif

/* In angle brackets, which tell it from whatever a simulator prints. */
static void say(int32_t number) {
    uint32_t size = number < 0 ? 0 - (uint32_t)number : (uint32_t)number, place = 1;
    say_character('<');
    if (number < 0) say_character('-');
    while (size / place >= 10) place *= 10;
    for (; place; place /= 10) say_character((char)('0' + size / place % 10));
    say_character('>');
    say_character('\n');
}
