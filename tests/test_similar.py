import dermapp
from dermapp import images, similar
from dermapp.research import splits


def test_the_index_holds_training_cases_and_finds_one_from_its_own_image(data, plain):
    table = splits.development().set_index("image")
    indexed = table.loc[[case[0] for case in similar._index()[1]]]
    assert set(indexed["split"]) == {"train"} and indexed["lesion"].is_unique
    case = similar.nearest(plain.reading.cnn.embedding)[0]
    own = similar.nearest(dermapp.analyze(table.at[case.image, "path"]).reading.cnn.embedding)[0]
    assert (own.image, own.label) == (case.image, table.at[case.image, "label"]) and own.similarity > 0.99


def test_a_melanoma_is_the_odd_one_out_among_views_of_a_nevus(melanoma, nevus):
    pixels = images.load(nevus).pixels
    views = [pixels[cut:, : 600 - cut] for cut in (0, 10, 20, 30)]
    embeddings = [dermapp.analyze(source).reading.cnn.embedding for source in (*views[:2], melanoma, *views[2:])]
    assert similar.odd_one_out(embeddings) == 2
    assert similar.odd_one_out(embeddings[:4]) is None
