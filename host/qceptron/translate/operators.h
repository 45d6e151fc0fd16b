/* An AVR would copy constant tables into its scarce RAM, so there they are read from flash. */
#if defined(__AVR__) && defined(__AVR_HAVE_LPMX__)
#define QC_IN_FLASH __attribute__((__progmem__))
static inline int32_t qc_read(const int32_t *word) {
    int32_t value;
    __asm__("lpm %A0, Z+\n\tlpm %B0, Z+\n\tlpm %C0, Z+\n\tlpm %D0, Z" : "=&r"(value), "+z"(word));
    return value;
}
static inline int qc_read_int(const int32_t *word) {
    int value;
    __asm__("lpm %A0, Z+\n\tlpm %B0, Z" : "=&r"(value), "+z"(word));
    return value;
}
static inline uint8_t qc_read_byte(const uint8_t *byte) {
    uint8_t value;
    __asm__("lpm %0, Z" : "=r"(value) : "z"(byte));
    return value;
}
#else
#define QC_IN_FLASH
static inline int32_t qc_read(const int32_t *word) { return *word; }
static inline int qc_read_int(const int32_t *word) { return (int)*word; }
static inline uint8_t qc_read_byte(const uint8_t *byte) { return *byte; }
#endif

/* An AVR's compiler takes 32-bit code for shorter than it is, and would copy these too often. */
#if defined(__AVR__) && defined(__GNUC__)
#define QC_OFTEN_CALLED static __attribute__((noinline, unused))
#else
#define QC_OFTEN_CALLED static inline
#endif

/* C lets a compiler shift negative numbers in its own way. This fails unless it rounds down. */
typedef char qc_shifts_round_down[((int32_t)-3 >> 1) == -2 ? 1 : -1];

/* Python's operators, where C's differ or are missing. No result leaves 31 bits. */
QC_OFTEN_CALLED int32_t qc_abs(int32_t a) { return a < 0 ? -a : a; }
static inline int32_t qc_min(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t qc_max(int32_t a, int32_t b) { return a > b ? a : b; }
static inline int qc_min_int(int a, int b) { return a < b ? a : b; }
static inline int qc_max_int(int a, int b) { return a > b ? a : b; }
static inline int32_t qc_shift_up(int32_t a, int32_t b) { return (int32_t)((uint32_t)a << b); }
static inline int32_t qc_divide(int32_t a, int32_t b) { return a / b - (a % b && (a ^ b) < 0); }
QC_OFTEN_CALLED int32_t qc_modulo(int32_t a, int32_t b) {
    int32_t rest = a % b;
    return rest && (a ^ b) < 0 ? rest + b : rest;
}

/* The products of a step. An AVR shifts one bit at a time, so there they work on whole bytes. */
#if defined(__AVR__) && defined(__AVR_HAVE_MUL__) && defined(__GNUC__)
/* For 8 to 15 dropped bits, an input of no more, and a shift of at least 1. The weight keeps its
 * place in its top three bytes, and the input moves up so that the result starts at a byte. */
#define qc_weigh(weight, dropped, input, shift) __extension__({ \
    int32_t qc_sum, qc_weight = (weight); \
    int qc_input = (input) * (1 << ((dropped) + (shift) < 16 ? 16 - (dropped) - (shift) : 0)); \
    __asm__("andi %B1, 255 & (255 << (%3 - 8)) \n clr %A1 \n" \
        "mul %B1, %A2 \n mov %A0, r1 \n muls %D1, %B2 \n movw %C0, r0 \n" \
        "mulsu %D1, %A2 \n sbc %D0, %A1 \n mov %B0, r0 \n add %C0, r1 \n adc %D0, %A1 \n" \
        "mulsu %B2, %C1 \n sbc %D0, %A1 \n add %B0, r0 \n adc %C0, r1 \n adc %D0, %A1 \n" \
        "mul %C1, %A2 \n add %A0, r0 \n adc %B0, r1 \n adc %C0, %A1 \n adc %D0, %A1 \n" \
        "mulsu %B2, %B1 \n sbc %C0, %A1 \n sbc %D0, %A1 \n" \
        "add %A0, r0 \n adc %B0, r1 \n adc %C0, %A1 \n adc %D0, %A1 \n clr r1 \n" \
        ".if %4 > 16 \n .rept %4 - 16 \n asr %D0 \n ror %C0 \n ror %B0 \n ror %A0 \n .endr \n .endif" \
        : "=&r"(qc_sum), "+&a"(qc_weight) : "a"(qc_input), "n"(dropped), "n"((dropped) + (shift))); \
    qc_sum; })

__attribute__((always_inline)) static inline int32_t qc_times(int32_t a, int32_t b, int shift) {
    int32_t product;
    __asm__("mul %A1, %A2 \n movw %A0, r0 \n mul %B1, %B2 \n movw %C0, r0 \n"
        "mul %C1, %A2 \n add %C0, r0 \n adc %D0, r1 \n mul %A1, %C2 \n add %C0, r0 \n adc %D0, r1 \n"
        "mul %D1, %A2 \n add %D0, r0 \n mul %C1, %B2 \n add %D0, r0 \n"
        "mul %B1, %C2 \n add %D0, r0 \n mul %A1, %D2 \n add %D0, r0 \n"
        "mul %B1, %A2 \n add %B0, r0 \n adc %C0, r1 \n clr r1 \n adc %D0, r1 \n"
        "mul %A1, %B2 \n add %B0, r0 \n adc %C0, r1 \n clr r1 \n adc %D0, r1"
        : "=&r"(product) : "r"(a), "r"(b));
    if (shift & 16) product >>= 16;
    if (shift & 8) product >>= 8;
    __asm__("" : "+r"(product)); /* or the compiler would join the shifts again */
    return product >> (shift & 7);
}
#else
#define qc_weigh(weight, dropped, input, shift) \
    (((int32_t)(weight) >> (dropped)) * (input) >> (shift))
static inline int32_t qc_times(int32_t a, int32_t b, int shift) { return a * b >> shift; }
#endif
