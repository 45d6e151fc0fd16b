"""The lab in Chromium, as a pupil uses it."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import qceptron
from qceptron.demonstration import lessons
from qceptron_core import Perceptron, configure

PHONE, LAPTOP = 390, 1280
ONE_STEP, AND, BIAS, XOR, HIDDEN, FEWER_BITS = range(6)
BITS = (16, 8, 6, 4)
CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    path = tmp_path_factory.mktemp("lab") / "lab.html"
    with pytest.MonkeyPatch.context() as patch:
        # The terminal's hidden layer takes seconds, and has its own test.
        patch.setattr(lessons, "_HIDDEN_STEPS", 4)
        return path, qceptron.demo(report=path)


@pytest.fixture(scope="module")
def tab(browser):
    """One for all the tests, as a new one is slow to open."""
    return browser.new_page(has_touch=True, reduced_motion="reduce")


@pytest.fixture
def visit(tab, written):
    """Any error, dialog or other request fails the test."""
    trouble, opened = [], set()
    listeners = dict.fromkeys(("console", "pageerror", "dialog"), lambda it: trouble.append(it))
    listeners["request"] = lambda request: request.url in opened or trouble.append(request)
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_lab(width=LAPTOP, path=written[0]):
        opened.add(path.as_uri())
        tab.set_viewport_size({"width": width, "height": 844})
        tab.goto(path.as_uri())
        return tab

    yield open_lab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not trouble


def press(page, selector, times=1):
    """Far quicker than a real click, which has a test of its own."""
    page.evaluate(
        "([name, times]) => { while (times--) document.querySelector(name).click() }",
        [selector, times],
    )


def choose(page, lesson):
    press(page, f"nav button:nth-child({lesson + 1})")


def give_bits(page, bits):
    press(page, f"#bits label:nth-of-type({BITS.index(bits) + 1}) input")


def column(page, number):
    found = f"document.querySelectorAll('#weights td:nth-of-type({number})')"
    return numbers_in(page.evaluate(f"[...{found}].map(cell => cell.textContent)"))


def numbers_in(cells):
    return [float(cell.split("=")[-1].replace("\N{MINUS SIGN}", "-")) for cell in cells]


def points(page):
    return [(*point["x"], point["target"]) for point in page.evaluate("run.points")]


def integers_of(model):
    """In the order of the page's table: the output's weights first, and each bias last."""
    found = []
    for span, rows in (("weights", 1), ("hidden_weights", model.settings["hidden"])):
        for row in np.reshape(model.span(span), (rows, -1)).tolist() if rows else ():
            found += row[1:] + row[:1] * model.settings["bias"]
    return [word >> (30 - model.settings["weight_bits"]) for word in found]


def test_the_first_lesson_is_the_textbooks_step(visit):
    page = visit()
    assert column(page, 1) == [0.1, -0.4] == pytest.approx(column(page, 3), abs=2e-4)
    line = page.get_attribute("#line", "d")
    page.click("#step")
    assert column(page, 1) == [0.18, -0.35] == pytest.approx(column(page, 3), abs=2e-4)
    assert page.get_attribute("#thin-line", "d") == line != page.get_attribute("#line", "d")
    plain = str.maketrans("\N{MINUS SIGN}\N{MULTIPLICATION SIGN}\N{NO-BREAK SPACE}₁₂", "-* 12")
    working = page.inner_text(".working").translate(plain).splitlines()
    assert "0.1 * 0.8 + (-0.4) * 0.5 = -0.12" in working
    assert "w1 = 0.1 + 0.1 * 1 * 0.8 = 0.18" in working
    assert "w2 = -0.4 + 0.1 * 1 * 0.5 = -0.35" in working


def test_every_step_is_the_one_that_demo_prints(visit, written):
    page, (_, both, either) = visit(), written[1].lessons
    [bias] = qceptron.demo(CORNERS, [0, 0, 0, 1], init=(0.3, -0.1, -0.2), rate=0.1).lessons
    for at, lesson, ending in (
        (AND, both, f"Epoch {both.working.epochs} had no mistakes"),
        (BIAS, bias, f"Epoch {bias.working.epochs} had no mistakes"),
        (XOR, either, f"never settles: epoch {either.working.epochs} ended"),
    ):
        choose(page, at)
        shown = page.evaluate(
            """length => Array.from({length}, () => {
                byId("step").click();
                const cells = [...document.querySelectorAll("#weights td")];
                return [byId("status").textContent, cells.map(cell => cell.textContent)];
            })""",
            len(lesson.working.steps),
        )
        for step, (status, cells) in zip(lesson.working.steps, shown, strict=True):
            floats, _, chips = np.reshape(numbers_in(cells), (-1, 3)).T.tolist()
            assert floats == list(map(float, step.weights)) == pytest.approx(chips, abs=2e-4)
            assert (ending in status) == (step is lesson.working.steps[-1])


def test_run_stops_when_there_is_no_more_to_see(visit):
    page = visit()
    page.evaluate(
        "window.setTimeout = (call, _, ...given) => { window.next = () => call(...given) }"
    )

    def run_to_the_end():
        press(page, "#run")
        page.evaluate("while (byId('run').textContent === 'Pause') next()")
        return page.text_content("#status")

    choose(page, XOR)
    assert "never settles" in run_to_the_end() and page.locator(".wrong").count()
    choose(page, HIDDEN)
    page.evaluate("replay({steps: 40})")
    assert column(page, 1) == pytest.approx(column(page, 3), abs=0.003)
    assert "Learned" in run_to_the_end() and not page.locator(".wrong").count()
    choose(page, FEWER_BITS)
    assert "Learned" in run_to_the_end()
    give_bits(page, 4)
    assert "too few bits" in page.text_content("#status")
    assert page.get_attribute("#float-line", "d")


def model_of(options):
    """The Perceptron that these options of compare describe, made without the lab's code."""
    words = options.split()
    given = {name[2:].replace("-", "_"): at for at, name in enumerate(words, 1) if "--" in name}
    kinds = dict.fromkeys(("hidden", "input_bits", "input_frac", "weight_bits", "weight_frac"), int)
    kinds |= {"rule": str, "rate": float, "offset": float}
    settings = {name: kind(words[given[name]]) for name, kind in kinds.items() if name in given}
    model = Perceptron(2, bias=not {"no_bias", "offset"} & {*given}, **settings)
    if "init" in given:
        start = list(map(float, words[given["init"]].split(",")))
        configure.set_weights(model, [start[:2]], start[2:] or None)
    return model


def test_the_weights_are_those_of_a_perceptron_after_every_step(visit):
    """On points that no line splits, so that it never stops learning."""
    random = np.random.default_rng(0)
    rows = [((random.integers(-2, 13, 2) / 10).tolist(), at % 2) for at in range(12)]
    runs = visit().evaluate(
        """rows => lessons.flatMap(lesson => lesson.chips.map(chip => {
            const run = new Run(lesson, chip, rows.map(([x, target]) => ({x, target})));
            const step = () => (run.step(), learners(run).map(({of}) => of(run.integers())));
            return JSON.stringify([chip.options, Array.from({length: 100}, step)]);
        }))""",
        rows,
    )
    assert len(runs) == 6 * len(BITS)
    for options, steps in map(json.loads, runs):
        model = model_of(options)
        for at, integers in enumerate(steps):
            x, target = rows[at % len(rows)]
            model.learn([round(v * 2 ** model.settings["input_frac"]) for v in x], target)
            assert integers == integers_of(model), (options, at)


def repeated(page, cli):
    """The integers that the page's command reaches from the file that the page saves."""
    with page.expect_download() as saving:
        press(page, "#save")
    saving.value.save_as(Path(saving.value.suggested_filename).resolve())
    done = cli(page.text_content("#command").removeprefix("qceptron "), "-o model.qcp")
    assert done.status == 0, done.err + done.out
    return integers_of(Perceptron.from_bytes(Path("model.qcp").read_bytes()))


@pytest.mark.parametrize(
    ("lesson", "bits", "steps"),
    [(ONE_STEP, 16, 1), (AND, 16, 20), (HIDDEN, 8, 40), (FEWER_BITS, 4, 36)],
)
def test_compare_repeats_the_run_on_the_saved_points(visit, cli, lesson, bits, steps):
    page = visit()
    choose(page, lesson)
    give_bits(page, bits)
    page.evaluate("steps => replay({steps})", steps)
    assert repeated(page, cli) == column(page, 2)
    saved = np.loadtxt("points.csv", delimiter=",", skiprows=1, ndmin=2)
    assert list(map(tuple, saved)) == points(page)


def test_the_command_is_copied(visit):
    page = visit()
    page.context.grant_permissions(["clipboard-read"])
    page.click("summary")
    page.click("#copy")
    assert page.evaluate("navigator.clipboard.readText()") == page.text_content("#command")


def pixel_of(page, x1, x2):
    """The built-in lessons show inputs from -0.3 to 1.3."""
    box = page.locator("#plane").bounding_box()
    return box["x"] + box["width"] * (x1 + 0.3) / 1.6, box["y"] + box["height"] * (1.3 - x2) / 1.6


def by_mouse(page, first, *others):
    page.mouse.move(*first)
    page.mouse.down()
    for pixel in others:
        page.mouse.move(*pixel, steps=2)
    page.mouse.up()


def by_touch(page, first, *others):
    if not others:
        return page.touchscreen.tap(*first)
    session = page.context.new_cdp_session(page)
    events = [("touchStart", [first]), *(("touchMove", [at]) for at in others), ("touchEnd", [])]
    for kind, pixels in events:
        touches = [{"x": x, "y": y} for x, y in pixels]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    return session.detach()


@pytest.mark.parametrize("width", [PHONE, LAPTOP])
@pytest.mark.parametrize("pointer", [by_mouse, by_touch])
def test_points_are_added_swapped_dragged_and_erased(visit, width, pointer):
    page = visit(width)

    def point_at(*places):
        pointer(page, *(pixel_of(page, *place) for place in places))

    def hit(selector):
        box = page.locator(selector).bounding_box()
        pointer(page, (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))

    point_at((0.2, 0.9))
    hit("[value='1']")
    point_at((1.1, 0))
    point_at((0.8, 0.5))
    hit("#step")
    assert points(page) == [(0.8, 0.5, 0), (0.2, 0.9, 0), (1.1, 0, 1)]
    hit("[value='erase']")
    point_at((0.2, 0.9))
    assert column(page, 1) == [0.1, -0.4]
    point_at((0.8, 0.5), (0.9, 0.3), (1, 0.1))
    assert points(page) == [(1, 0.1, 0), (1.1, 0, 1)]
    assert column(page, 1) == [0, -0.41]


@pytest.mark.parametrize("width", [PHONE, LAPTOP])
def test_the_keyboard_does_it_all(visit, width):
    page = visit(width)

    def keys(text):
        for key in text.split():
            page.keyboard.press(key)

    keys("Tab Tab Enter" + " Tab" * 5 + " ArrowRight Tab Enter")
    assert points(page)[3:] == [(1, 1, 1), (0.5, 0.5, 1)]
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    keys("ArrowUp ArrowLeft ArrowLeft Enter")
    assert points(page)[4] == (0.3, 0.6, 0)
    keys("Delete" + " Tab" * 5 + " Enter Enter Space")
    assert len(points(page)) == 4 and column(page, 1) == [0.2, -0.1]
    keys("Tab Tab Enter")
    assert column(page, 1) == [0.3, -0.1]
    keys("Tab Tab ArrowRight")
    assert column(page, 2) == [19, -6]


@pytest.mark.parametrize("width", [PHONE, LAPTOP])
def test_every_lesson_fits_the_screen_and_a_finger(visit, width):
    page = visit(width)
    press(page, "summary")
    sides = "all => all.map(it => Math.min(it.offsetWidth, it.offsetHeight))"
    for lesson in range(6):
        choose(page, lesson)
        press(page, "#step", 3)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert min(page.eval_on_selector_all("button, label, summary", sides)) >= 44


def test_a_step_brings_the_plane_out_from_under_the_buttons(visit):
    page = visit(PHONE)
    page.set_viewport_size({"width": PHONE, "height": 660})
    page.tap("#step")
    plane, step = (page.locator(name).bounding_box() for name in ("#plane", "#step"))
    assert 0 <= plane["y"] <= step["y"] - plane["height"] and step["y"] + step["height"] <= 660
    page.locator("#format").scroll_into_view_if_needed()
    assert page.locator("#step").bounding_box() == step


def test_a_run_goes_on_after_a_drag(visit):
    page = visit()
    choose(page, HIDDEN)
    press(page, "#run")
    page.locator("#points button").last.drag_to(page.locator("#ground"), force=True)
    assert points(page)[-1][:2] != (1, 1) and page.text_content("#run") == "Pause"


def test_a_coarse_chips_sums_add_up(visit):
    page = visit()
    choose(page, FEWER_BITS)
    give_bits(page, 6)
    page.evaluate("replay({steps: 30})")
    assert re.search(r"0\.0625 \+ 0\.1\W+1\W+1 =\s0\.1625,", page.inner_text("#nudge"))


def test_a_teachers_table_keeps_its_names_as_text(visit, cli, tmp_path):
    first, second = "</script><img src=x onerror=alert(1)>", "<b>{{ 7 * 7 }}</b><!--"
    rows = "2.5,14,<i>no\n-3,2,<i>no\n7,1,yes&amp;\n9.25,6,yes&amp;\n"
    Path("<u>.csv").write_text(f"{first},{second},kind\n{rows}")
    done = cli("demo '<u>.csv' --zero-is-mistake --report own.html --json")
    [worked] = done.json["lessons"]
    page = visit(PHONE, tmp_path / "own.html")
    press(page, "#step", len(worked["steps"]))
    assert column(page, 1) == [*worked["weights"], worked["bias"]] == column(page, 3)
    assert repeated(page, cli) == column(page, 2)
    text = page.text_content("main")
    assert all(name in text for name in (first, second, "<u>.csv", "<i>no", "yes&amp;"))
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE


def test_large_inputs_leave_the_rate_as_it_was_given(visit, tmp_path):
    qceptron.demo([[90, 10], [10, 90]], [0, 1], rate=0.01, report=tmp_path / "large.html")
    page = visit(path=tmp_path / "large.html")
    press(page, "#step")
    assert column(page, 1) == [-0.9, -0.1, -0.01] == pytest.approx(column(page, 3), abs=0.002)


def test_what_the_lab_refuses(tmp_path):
    path = tmp_path / "lab.html"
    with pytest.raises(qceptron.InputError, match="has 3 inputs, but the lab draws two"):
        qceptron.demo([[0, 1, 2], [1, 0, 5]], [0, 1], report=path)
    with pytest.raises(qceptron.InputError, match="16 bits cannot hold"):
        qceptron.demo([[0, 1e5], [1e5, 0]], [0, 1], report=path)
    assert not path.exists()
    path.write_text("a teacher's notes")
    with pytest.raises(qceptron.InputError, match="is kept"):
        qceptron.demo(report=path)
