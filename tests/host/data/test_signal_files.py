"""WAV, Edge Impulse's JSON, a window on each line, and a phone's file for each sensor."""

import io
import json
import wave
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

import qceptron
from qceptron import InputError
from qceptron.data.load import load
from qceptron.data.reading import files
from qceptron.data.selection import Selection
from qceptron.model.sensing import sensing_of

RAW = Selection(raw=True)
SOUND = np.array([0, 256, -512, 32512, -32768] * 9)


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def wav(width):
    with wave.open(buffer := io.BytesIO(), "wb") as file:
        file.setparams((1, width, 8000, 0, "NONE", ""))
        values = (SOUND << 8 * width >> 16) + 128 * (width == 1)
        file.writeframes(
            b"".join(int(n).to_bytes(width, "little", signed=width > 1) for n in values)
        )
    return buffer.getvalue()


def test_every_depth_of_wav_gives_the_same_readings():
    for width in (1, 2, 3, 4):
        save(f"sounds/yes/{width}.wav", wav(width))
    save("sounds/list.csv", "file,size\n1,2\n")
    Path("sounds/no").mkdir()
    wavfile.write("sounds/no/1.WAV", 8000, (SOUND / 32768).astype(np.float32))
    data = load("sounds", RAW)
    assert data.schema.classes == (("no", "yes"),) and (data.values.reshape(5, -1) == SOUND).all()
    assert sensing_of(data, RAW).rate == 8000 and "'list.csv'" in str(data.notes)


def edge_impulse(values, sensors=("accX", "accY")):
    named = [{"name": name, "units": "m/s2"} for name in sensors]
    payload = {"interval_ms": 16, "sensors": named, "values": values}
    return json.dumps({"protected": {"ver": "v1"}, "signature": "0", "payload": payload})


def test_an_edge_impulse_export():
    values = np.random.default_rng(0).normal(size=(40_000, 2)).tolist()  # one line of a megabyte
    for name in ("training/wave.3k9f2a.ingestion-5c-x", "training/idle.1", "testing/wave.7"):
        save(f"export/{name}.json", edge_impulse(values))
    save("export/info.labels", "{}")
    save("export/result.json", '{"score": {"fixed": 1}}')
    data = load("export", RAW)
    assert (
        set(data.schema.classes[0]) == {"wave", "idle"} and data.values[:40_000].tolist() == values
    )
    assert vars(sensing_of(data, RAW)) == {"units": {"accX": "m/s2", "accY": "m/s2"}, "rate": 62.5}


@pytest.mark.parametrize("values", [[[1, 2], [3]], [[1, "a"]], [1, 2, 3], None])
def test_damaged_edge_impulse_data_is_named(values):
    save("a.json", edge_impulse(values))
    with pytest.raises(InputError, match="not whole Edge Impulse data"):
        load("a.json", RAW)


@pytest.mark.parametrize("axes", [1, 3])
def test_a_window_on_each_line(axes):
    random, cubes = np.random.default_rng(0), {}
    for name, pitch in (("loose", 0.3), ("normal", 0.7)):
        waves = np.sin(np.arange(64)[:, None] * pitch + random.uniform(0, 7, (24, 1, axes)))
        cubes[name] = (50 * waves + 400 * np.arange(axes)).round()
        np.savetxt(f"{name}.csv", cubes[name].reshape(24, -1), "%d")
    paths = ["loose.csv", "normal.csv"]
    with pytest.raises(InputError, match=r"a window of 64 readings.*--window auto"):
        load(paths)
    assert (load(paths, RAW).values == np.concatenate([*cubes.values()]).reshape(-1, axes)).all()
    result = qceptron.train(paths, window=64)
    assert result.score.by_recording == 1 and result.score.rows == 12
    assert qceptron.predict(result.model, "loose.csv").predictions == ["loose"] * 24
    assert load(paths, Selection(raw=True, axes=2)).values.shape[1] == 2
    with pytest.raises(InputError, match="not whole readings of --axes 5"):
        load(paths, Selection(raw=True, axes=5))


def phone_files(seed):
    """The gyroscope starts later, and at half the rate. Each reading tells its own time."""
    found = {"Metadata.csv": "version,device\n3,phone\n", "Annotation.csv": ""}
    for sensor, start, step in (("Accelerometer", 0, 0.01), ("Gyroscope", 0.103, 0.02)):
        seconds = np.arange(start, 1, step).round(3)
        table = pd.DataFrame({"time": (1.7e18 + seed * 1e11 + seconds * 1e9).astype(np.int64)})
        noise = np.random.default_rng(seed).normal(size=len(seconds))
        table = table.assign(seconds_elapsed=seconds, z=noise, y=-noise, x=np.cos(9 * seconds))
        found[f"{sensor}.csv"] = found[f"{sensor}Uncalibrated.csv"] = table.to_csv(index=False)
    return found


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_phones_sensors_are_joined_on_time(is_zipped):
    Path("phone").mkdir()
    for seed, take in enumerate(("Walk1", "Walk2", "Jump1", "Jump2")):
        folder, own = f"phone/{take}-2024-03-0{seed + 1}_10-00-00", phone_files(seed)
        own |= {"Gravity.csv": own["Gyroscope.csv"]} if seed else {}
        for name, text in own.items():
            if is_zipped:
                with zipfile.ZipFile(f"{folder}.zip", "a") as archive:
                    archive.writestr(name, text)
            else:
                save(f"{folder}/{name}", text)
    data = load("phone", RAW)
    sensors = ("Accelerometer", "Gyroscope")
    assert data.schema.features == tuple(f"{one}_{axis}" for one in sensors for axis in "zyx")
    assert data.schema.classes == (("Jump", "Walk"),) and len(data) == 400
    assert np.abs(data.values[11:100, 2] - data.values[11:100, 5]).max() < 9 * 0.018
    assert sensing_of(data, RAW).rate == pytest.approx(100) and "some recordings lack" in str(
        data.notes
    )


def test_sensors_of_other_times_are_not_joined():
    save("walk/acc.csv", phone_files(0)["Accelerometer.csv"])
    save("walk/gyro.csv", phone_files(1)["Gyroscope.csv"])
    with pytest.raises(InputError, match="share no stretch of time"):
        load("walk", RAW)


@pytest.mark.parametrize("header", ["", "t,x,y\r\n"])
@pytest.mark.parametrize("separator", [",", ";", "\t", " ", ", "])
def test_a_file_like_an_earlier_one_reads_as_it_does_alone(monkeypatch, header, separator):
    random = np.random.default_rng(0)
    for name in ("a.1", "a.2", "b.1", "b.2"):
        lines = (f"{n * 10},{random.normal():.3f},{random.normal():.1e}\r\n" for n in range(30))
        save(f"data/{name}.csv", (header + "".join(lines)).replace(",", separator))
    searches, search = [], files.find_layout
    monkeypatch.setattr(files, "find_layout", lambda *given: searches.append(1) or search(*given))
    quick = load("data", RAW)
    assert len(searches) == 1
    monkeypatch.setattr(files, "outline_of", lambda _: None)
    assert (
        repr(load("data", RAW)) == repr(quick) and (load("data", RAW).values == quick.values).all()
    )


def test_a_phyphox_export_of_one_sensor():
    for seed, take in enumerate(("left 2024-03-02 10-11-00", "right 2024-03-02 10-12-00")):
        save(f"data/{take}/Raw Data.csv", phone_files(seed)["Accelerometer.csv"])
        save(f"data/{take}/meta/time.csv", "event,experiment time\nSTART,0\nPAUSE,1\n")
    assert load("data", RAW).schema.classes == (("left", "right"),)
