/* The subset's Big: 256 bits in two's complement, lowest first. An operator changes its first. */
typedef uint16_t qc_big_t[16];

static inline uint16_t *qc_big(qc_big_t a, int32_t number) {
    for (int at = 0; at < 16; at++, number >>= 16) a[at] = (uint16_t)number;
    return a;
}

static inline int32_t qc_small(const qc_big_t a) { return (int32_t)((uint32_t)a[1] << 16 | a[0]); }

static inline uint16_t *qc_big_copy(qc_big_t a, const qc_big_t b) {
    return (uint16_t *)memmove(a, b, sizeof(qc_big_t));
}

static inline int qc_big_compare(const qc_big_t a, const qc_big_t b) {
    int at = 15;
    if ((a[at] ^ b[at]) >> 15) return a[at] >> 15 ? -1 : 1;
    while (at && a[at] == b[at]) at--;
    return (a[at] > b[at]) - (a[at] < b[at]);
}

static inline uint16_t *qc_big_add(qc_big_t a, const qc_big_t b) {
    uint32_t carry = 0;
    for (int at = 0; at < 16; at++, carry >>= 16) a[at] = (uint16_t)(carry += (uint32_t)a[at] + b[at]);
    return a;
}

/* -1 - a */
static inline uint16_t *qc_big_flip(qc_big_t a) {
    for (int at = 0; at < 16; at++) a[at] = (uint16_t)~a[at];
    return a;
}

static inline uint16_t *qc_big_subtract(qc_big_t a, const qc_big_t b) {
    return qc_big_flip(qc_big_add(qc_big_flip(a), b));
}

static inline uint16_t *qc_big_negate(qc_big_t a) {
    qc_big_flip(a);
    for (int at = 0; at < 16 && !++a[at];) at++;
    return a;
}

static inline uint16_t *qc_big_abs(qc_big_t a) { return a[15] >> 15 ? qc_big_negate(a) : a; }

static inline uint16_t *qc_big_min(qc_big_t a, const qc_big_t b) {
    return qc_big_compare(a, b) > 0 ? qc_big_copy(a, b) : a;
}

static inline uint16_t *qc_big_max(qc_big_t a, const qc_big_t b) {
    return qc_big_compare(a, b) < 0 ? qc_big_copy(a, b) : a;
}

static inline uint16_t *qc_big_shift_up(qc_big_t a, const qc_big_t bits) {
    for (uint16_t left = bits[0]; left; left--) qc_big_add(a, a);
    return a;
}

static inline uint16_t *qc_big_multiply(qc_big_t a, const qc_big_t b) {
    qc_big_t product = {0};
    for (int low = 0; low < 16; low++) {
        uint32_t carry = 0;
        for (int at = low; at < 16; at++, carry >>= 16)
            product[at] = (uint16_t)(carry += (uint32_t)a[low] * b[at - low] + product[at]);
    }
    return qc_big_copy(a, product);
}

/* Rounds down. The quotient's bits enter `a` as its own leave for the remainder. */
static inline uint16_t *qc_big_divide(qc_big_t a, const qc_big_t b) {
    qc_big_t size, rest = {0};
    if (b[15] >> 15) qc_big_negate(a);
    qc_big_abs(qc_big_copy(size, b));
    int is_negative = a[15] > 32767;
    if (is_negative) qc_big_flip(a);
    for (int bit = 0; bit < 256; bit++) {
        qc_big_add(rest, rest);
        if (a[15] >> 15) rest[0]++;
        qc_big_add(a, a);
        if (qc_big_compare(rest, size) >= 0) qc_big_subtract(rest, size), a[0]++;
    }
    return is_negative ? qc_big_flip(a) : a;
}
