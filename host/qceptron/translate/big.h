/* The subset's Big: 256 bits in two's complement, lowest first. */
typedef struct { uint16_t limbs[16]; } qc_big_t;

static inline qc_big_t qc_big(int32_t number) {
    qc_big_t a;
    for (int at = 0; at < 16; at++, number >>= 16) a.limbs[at] = (uint16_t)number;
    return a;
}

static inline int32_t qc_small(qc_big_t a) {
    return (int32_t)((uint32_t)a.limbs[1] << 16 | a.limbs[0]);
}

/* a += b, or with a carry of 1, a -= b. */
static inline void qc_big_carry(qc_big_t *a, const qc_big_t *b, uint32_t carry) {
    uint16_t flip = (uint16_t)(0 - carry);
    for (int at = 0; at < 16; at++, carry >>= 16)
        a->limbs[at] = (uint16_t)(carry += (uint32_t)a->limbs[at] + (uint16_t)(b->limbs[at] ^ flip));
}

static inline qc_big_t qc_big_add(qc_big_t a, qc_big_t b) { return qc_big_carry(&a, &b, 0), a; }
static inline qc_big_t qc_big_subtract(qc_big_t a, qc_big_t b) { return qc_big_carry(&a, &b, 1), a; }

static inline int qc_big_compare(qc_big_t a, qc_big_t b) {
    int differs = 0;
    qc_big_carry(&a, &b, 1);
    for (int at = 0; at < 16; at++) differs |= a.limbs[at] != 0;
    return a.limbs[15] >> 15 ? -1 : differs;
}

static inline qc_big_t qc_big_min(qc_big_t a, qc_big_t b) { return qc_big_compare(a, b) < 0 ? a : b; }
static inline qc_big_t qc_big_max(qc_big_t a, qc_big_t b) { return qc_big_compare(a, b) > 0 ? a : b; }
static inline qc_big_t qc_big_abs(qc_big_t a) {
    return a.limbs[15] >> 15 ? qc_big_subtract(qc_big(0), a) : a;
}

static inline qc_big_t qc_big_shift_up(qc_big_t a, qc_big_t bits) {
    while (bits.limbs[0]--) qc_big_carry(&a, &a, 0);
    return a;
}

static inline qc_big_t qc_big_multiply(qc_big_t a, qc_big_t b) {
    qc_big_t product = {{0}};
    for (int low = 0; low < 16; low++) {
        uint32_t carry = 0;
        for (int at = low; at < 16; at++, carry >>= 16) {
            carry += (uint32_t)a.limbs[low] * b.limbs[at - low] + product.limbs[at];
            product.limbs[at] = (uint16_t)carry;
        }
    }
    return product;
}

/* Rounds down. The quotient's bits enter `a` as its own leave for the remainder. */
static inline qc_big_t qc_big_divide(qc_big_t a, qc_big_t b) {
    qc_big_t rest = {{0}};
    int is_negative = (a.limbs[15] ^ b.limbs[15]) >> 15;
    a = qc_big_abs(a);
    b = qc_big_abs(b);
    if (is_negative) a = qc_big_subtract(qc_big_add(a, b), qc_big(1));
    for (int bit = 0; bit < 256; bit++) {
        qc_big_carry(&rest, &rest, 0);
        if (a.limbs[15] >> 15) rest.limbs[0]++;
        qc_big_carry(&a, &a, 0);
        qc_big_carry(&rest, &b, 1);
        if (rest.limbs[15] >> 15) qc_big_carry(&rest, &b, 0);
        else a.limbs[0]++;
    }
    return is_negative ? qc_big_subtract(qc_big(0), a) : a;
}
