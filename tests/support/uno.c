/* An Uno under simavr, with its serial line on the standard streams.
 *
 *     uno FIRMWARE.elf [PIN,A0,A1,A2]...
 *
 * Each button is first held for a while, with those readings. Then the chip is reset.
 */
#include <fcntl.h>
#include <simavr/avr_adc.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static avr_t *chip;
static int is_listening, has_room = 1;

static void on_byte(avr_irq_t *irq, uint32_t value, void *unused) {
    uint8_t byte = value;
    if (is_listening && write(1, &byte, 1)) return;
}

static void on_flow(avr_irq_t *irq, uint32_t value, void *room) { has_room = room != NULL; }

static void run(long cycles) {
    for (avr_cycle_count_t end = chip->cycle + cycles; chip->cycle < end;)
        if (avr_run(chip) >= cpu_Done) exit(1);
}

static void press(int pressed) {
    for (int pin = 2; pin < 8; pin++)
        avr_raise_irq(avr_io_getirq(chip, AVR_IOCTL_IOPORT_GETIRQ('D'), pin), pin != pressed);
}

static avr_irq_t *uart(int name) { return avr_io_getirq(chip, AVR_IOCTL_UART_GETIRQ('0'), name); }

int main(int count, char **arguments) {
    static elf_firmware_t firmware;
    uint32_t flags = 0;
    int line = dup(1);
    dup2(2, 1); /* simavr prints as it loads */
    if (elf_read_firmware(arguments[1], &firmware)) return 1;
    avr_init(chip = avr_make_mcu_by_name("atmega328p"));
    avr_load_firmware(chip, &firmware);
    fflush(stdout);
    dup2(line, 1);
    chip->frequency = 16000000;
    chip->vcc = chip->avcc = chip->aref = 5000;
    avr_ioctl(chip, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
    avr_irq_register_notify(uart(UART_IRQ_OUTPUT), on_byte, NULL);
    avr_irq_register_notify(uart(UART_IRQ_OUT_XON), on_flow, chip);
    avr_irq_register_notify(uart(UART_IRQ_OUT_XOFF), on_flow, NULL);

    run(1000000);
    for (int at = 2; at < count; at++) {
        press(atoi(strtok(arguments[at], ",")));
        for (int input = 0; input < 3; input++) {
            avr_irq_t *pin = avr_io_getirq(chip, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC0 + input);
            avr_raise_irq(pin, atoi(strtok(NULL, ",")) * 5000 / 1023);
        }
        run(3000000);
    }
    press(0);
    run(4000000);
    avr_reset(chip);
    avr_ioctl(chip, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
    for (int pin = 2; pin < 9; pin++) press(pin); /* a reset forgets each pin's level */
    run(100000);

    is_listening = 1;
    fcntl(0, F_SETFL, O_NONBLOCK);
    if (write(1, "\n", 1) != 1) return 1;
    for (uint8_t byte;; run(2000))
        while (has_room && read(0, &byte, 1) == 1) avr_raise_irq(uart(UART_IRQ_INPUT), byte);
}
