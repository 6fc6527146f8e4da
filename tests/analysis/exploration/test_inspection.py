import scorelens

FACE = "bssr1/face-C.csv"


def test_the_flat_bssr1_probe_is_reported(real):
    assert "1 probe with the same score" in scorelens.inspect(real(FACE)).notes[-1]


def test_all_against_all(real):
    cells = scorelens.inspect(real("london/dlib_resnet_all_1020x1020.csv.gz")).table.iloc[0]
    assert (cells.mated, cells.non_mated, cells.self_comparisons, cells.mirrors) == (4590, 515100, 1020, 519690)
