FROM python:3.11-slim

RUN useradd --create-home --uid 10001 paretoq
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src && rm -r /src

USER paretoq
WORKDIR /home/paretoq
# The kernels are cached in the user's home. A worker on another kind of processor compiles its own when it starts.
RUN python -m paretoq_worker.precompile

ENTRYPOINT ["paretoq"]
CMD ["--help"]
