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

/* C lets a compiler shift negative numbers in its own way. This fails unless it rounds down. */
typedef char qc_shifts_round_down[((int32_t)-3 >> 1) == -2 ? 1 : -1];

/* Python's operators, where C's differ or are missing. No result leaves 31 bits. */
static inline int32_t qc_abs(int32_t a) { return a < 0 ? -a : a; }
static inline int32_t qc_min(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t qc_max(int32_t a, int32_t b) { return a > b ? a : b; }
static inline int qc_min_int(int a, int b) { return a < b ? a : b; }
static inline int qc_max_int(int a, int b) { return a > b ? a : b; }
static inline int32_t qc_shift_up(int32_t a, int32_t b) { return (int32_t)((uint32_t)a << b); }
static inline int32_t qc_divide(int32_t a, int32_t b) { return a / b - (a % b && (a ^ b) < 0); }
static inline int32_t qc_modulo(int32_t a, int32_t b) {
    int32_t rest = a % b;
    return rest && (a ^ b) < 0 ? rest + b : rest;
}
