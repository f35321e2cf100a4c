"""Asks a coordinator who wins: python client.py 127.0.0.1:7447 2..6 '0*8.AB|0*3.AB'"""

import sys

import grpc
from sprouts.v1 import jobs_pb2, jobs_pb2_grpc


def main(server: str, targets: list[str]) -> None:
    with grpc.insecure_channel(server) as channel:
        jobs = jobs_pb2_grpc.JobsStub(channel)
        for submitted in jobs.Submit(jobs_pb2.SubmitRequest(targets=targets)).jobs:
            *_, job = jobs.Watch(jobs_pb2.WatchRequest(id=submitted.job.id))
            if job.state != jobs_pb2.JOB_STATE_SOLVED:
                sys.exit(f"{submitted.target}: {jobs_pb2.JobState.Name(job.state)}")
            won = job.outcome == jobs_pb2.OUTCOME_WIN
            print(submitted.target, "win" if won else "loss", job.winning_move)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    try:
        main(sys.argv[1], sys.argv[2:])
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
