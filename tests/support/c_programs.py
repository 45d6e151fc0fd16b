"""Small C programs around exported headers."""

import qceptron


def program(folder, models, body, **options):
    """Exports each model under its name. `body` may `say` numbers."""
    for name, model in models.items():
        qceptron.export(model, folder / f"{name}.h", **options)
    includes = "".join(f'#include "{name}.h"\n' for name in (*models, "chip"))
    source = folder / "program.c"
    source.write_text(f"{includes}\nint main(void) {{\n{body}\nreturn finish();\n}}\n")
    return source


def self_tests(folder, models, **options):
    return program(
        folder, models, "".join(f"say({name}_self_test());" for name in models), **options
    )


def table(rows):
    return "{" + ", ".join("{" + ", ".join(map(str, row)) + "}" for row in rows) + "}"
