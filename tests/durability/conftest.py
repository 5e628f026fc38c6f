import pytest


@pytest.fixture
def box(tmp_path):
    folder = tmp_path / "box"
    folder.mkdir()
    for day in range(1, 7):
        text = f"Leeds, {day} May 1941\n\nDear Sister,\n\nThe hens laid {day} eggs.\n\nYours"
        name, content = (f"{day}.txt", text) if day % 2 else (f"{day}.html", f"<pre>{text}</pre>")
        (folder / name).write_text(content)
    return folder
