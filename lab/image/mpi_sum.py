"""Ranks that PMIx has not joined up would each report a world of one."""

from mpi4py import MPI

world = MPI.COMM_WORLD
hosts = world.gather(MPI.Get_processor_name())
total = world.allreduce(world.rank + 1)
if world.rank == 0:
    print(f"{world.size} ranks on {','.join(sorted(set(hosts)))} add up to {total}")
