from Cython.Build import cythonize
from setuptools import Extension, setup

import sawtree

extension = Extension(
    "occupation",
    ["occupation.pyx"],
    language="c++",
    include_dirs=[sawtree.get_include()],
    extra_objects=[sawtree.get_library()],
    extra_compile_args=["-std=c++20"],
    extra_link_args=["-pthread"],
)
setup(name="occupation", ext_modules=cythonize([extension]))
