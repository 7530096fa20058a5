/* Queue many jobs from one process, which is much quicker than as many sbatch calls. */
#include <slurm/slurm.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	char *environment[] = {"A=b"};
	job_desc_msg_t job;
	submit_response_msg_t *answer;

	slurm_init(NULL);
	slurm_init_job_desc_msg(&job);
	job.script = "#!/bin/sh\n";
	job.work_dir = "/tmp";
	job.environment = environment;
	job.env_size = 1;
	job.user_id = job.group_id = 0;
	job.priority = 0;
	for (int left = atoi(argv[argc - 1]); left > 0; left--) {
		if (slurm_submit_batch_job(&job, &answer) != SLURM_SUCCESS) {
			slurm_perror("submit");
			return 1;
		}
		slurm_free_submit_response_response_msg(answer);
	}
	return 0;
}
