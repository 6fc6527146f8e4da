import io
import zipfile

import pytest
from PIL import Image

import scorelens
from scorelens import InputError

NUMBERED = {f"{number}.png": 50 * number for number in (1, 2, 3, 4)}


@pytest.fixture
def zipped(tmp_path):
    def write(members):
        """A number stands for a picture of that one grey, and a text for itself."""
        with zipfile.ZipFile(tmp_path / "album.zip", "w") as archive:
            for name, content in members.items():
                if isinstance(content, int):
                    Image.new("L", (16, 16), content).save(picture := io.BytesIO(), "PNG")
                    content = picture.getvalue()
                archive.writestr(name, content)
        return tmp_path / "album.zip"

    return write


@pytest.mark.parametrize(("header", "ending"), [("file", ".png"), ("photo", ".png"), ("file", "")])
def test_row_numbers_are_not_taken_for_the_file_names(zipped, header, ending):
    rows = f"1,3{ending},ann\n2,4{ending},ann\n3,1{ending},bob\n4,2{ending},bob\n"
    measured = scorelens.measure(zipped(NUMBERED | {"t.csv": f"id,{header},subject\n{rows}"}))
    assert measured.file.tolist() == [f"{number}{ending}" for number in (3, 4, 1, 2)]
    assert measured.failure.isna().all()


def test_two_columns_that_name_different_files_are_ambiguous(zipped):
    with pytest.raises(InputError, match="either 'id' or 'photo'"):
        scorelens.measure(zipped(NUMBERED | {"t.csv": "id,photo,subject\n1,3,ann\n2,4,ann\n3,1,bob\n4,2,bob\n"}))
    alike = zipped(NUMBERED | {"t.csv": "id,photo,subject\n1,1,ann\n2,2,ann\n3,3,bob\n4,4,bob\n"})
    assert scorelens.measure(alike).failure.isna().all()


@pytest.mark.parametrize("layout", ["{}/{}.png", "all/faces/{}/{}.png", "{}/images/{}.png", "{0}/{0}_hd/{1}.png"])
def test_the_folders_that_differ_are_the_subjects(zipped, tmp_path, layout):
    path = zipped({layout.format(name, shot): 100 for name in ("ann", "bob") for shot in (1, 2)})
    assert scorelens.measure(path).subject.tolist() == ["ann", "ann", "bob", "bob"]
    assert scorelens.match(path, tmp_path / "study", []) == ["Each folder was taken as a subject, such as 'ann'."]


@pytest.mark.parametrize("layout", ["{0}/day{1}/1.png", "day{1}/{0}/1.png", "{0}/{0}_video{1}/1.png"])
def test_nested_folders_are_ambiguous(zipped, tmp_path, layout):
    path = zipped({layout.format(name, day): 100 for name in ("ann", "bob", "cy", "di") for day in (1, 2)})
    with pytest.raises(InputError, match=r"could be the subject\. Give a table"):
        scorelens.match(path, tmp_path / "study")
    assert set(scorelens.measure(path).subject) == {""}
    assert "could be the subject" in scorelens.match(path, tmp_path / "study", [])[0]


def test_one_folder_is_no_subject_so_a_dark_face_is_not_in_shade(zipped):
    measured = scorelens.measure(zipped({"photos/a.png": 180, "photos/b.png": 80}))
    assert (measured.subject.tolist(), measured.lighting.tolist()) == (["", ""], ["front", "front"])


@pytest.mark.parametrize("names", [("ann/a.png", "bob/b.png"), ("a", "b")])
def test_a_table_without_subjects_leaves_them_to_the_folders(zipped, names):
    table = "file,glasses\n{},yes\n{},no\n".format(*names)
    measured = scorelens.measure(zipped({"ann/a.png": 100, "bob/b.png": 100, "t.csv": table}))
    assert measured.subject.tolist() == ["ann", "bob"]


@pytest.mark.parametrize("name", ["{}.png", "./{}.png", "{}", "..\\p\\{}.png"])
def test_a_table_names_files_from_its_own_folder(zipped, name):
    table = f"file,subject\n{name.format('a')},ann\n{name.format('b')},ann\n"
    members = {"p/a.png": 200, "p/b.png": 80, "p/crops/a.png": 80, "p/crops/b.png": 200, "p/t.csv": table}
    assert scorelens.measure(zipped(members)).lighting.tolist() == ["front", "shade"]


def test_a_name_may_hold_dots(zipped):
    measured = scorelens.measure(zipped({"a.1.png": 9, "b.v2.png": 9, "t.csv": "photo,subject\na.1,ann\nb.v2,bob\n"}))
    assert measured.failure.isna().all()


def test_the_measured_midpoint_of_the_eyes_is_a_covariate(zipped):
    pictures = {"a.png": 100, "b.png": 100}
    measured = scorelens.measure(zipped(pictures | {"t.csv": "file,subject,eye_x,eye_y\na.png,a,7,8\nb.png,b,9,8\n"}))
    assert measured.eye_x.tolist() == [7, 9]
    with pytest.raises(InputError, match="four columns"):
        scorelens.measure(zipped(pictures | {"t.csv": "file,subject,eye1_x,eye1_y\na.png,a,7,8\nb.png,b,9,8\n"}))
