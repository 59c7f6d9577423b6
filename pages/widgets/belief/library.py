"""A lab's own reference images, in place of the schematics."""

import streamlit as st

from biopsybench.belief.library import Library
from biopsybench.belief.network import Network
from biopsybench.belief.wording import answer_text
from biopsybench.errors import InputError
from pages.widgets.belief.records import casebook
from pages.widgets.deleting import delete_control
from pages.widgets.sharing import share_control
from pages.widgets.text import plain


def edit_library(network: Network) -> None:
    record, library = casebook().library()
    st.markdown(
        "An image replaces the schematic of its likeliest outcome, and a click on it enters its likelihoods. "
        "An outcome may have several. They serve every version that keeps the clue's outcomes."
    )
    clues = {clue.title: clue for clue in network.clues}
    clue = clues[st.selectbox("Clue", clues, key="pictured clue", width=340)]
    with st.container(horizontal=True):
        for place, image in enumerate(library.images):
            if image.shows(clue):
                with st.container(width=200, border=True):
                    st.html(f'<img src="data:image/jpeg;base64,{image.jpeg}" alt="Reference image" width="100%">')
                    st.caption(plain(answer_text(clue, image.likelihoods)))
                    rest = Library(images=library.images[:place] + library.images[place + 1 :])
                    st.button("Remove", key=f"remove image {place}", on_click=casebook().save_library, args=[rest])
    key = f"{clue.name} {record.revision if record else 0}"
    with st.form(f"image {key}"):
        kinds = ["png", "jpg", "jpeg", "tif", "tiff", "bmp"]
        file = st.file_uploader("An image with no patient's details on it", kinds, key=f"image file {key}")
        with st.container(horizontal=True, gap="medium"):
            presets = [st.slider(plain(each), 0, 100, 5, key=f"preset {key} {each}") for each in clue.outcomes]
        added = st.form_submit_button("Add the image", type="primary")
    if added:
        try:
            if file is None:
                raise InputError("There is no image to add. Choose a file.")
            casebook().save_library(library.adding(clue, presets, file.getvalue()))
        except InputError as error:
            st.error(plain(error))
        else:
            st.rerun()
    if record:
        with st.container(horizontal=True):
            share_control(record)
            delete_control(record)
        st.caption("Share and Delete act on your whole library. Only Delete also erases the images that you removed.")
